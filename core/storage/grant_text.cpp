#include "core/storage/grant_text.hpp"

#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "core/base/error.hpp"
#include "core/base/percent.hpp"

namespace train {
namespace {

// Every printable character that may stand in a URL.
constexpr std::string_view kUrlPunctuation = ":/?#[]@!$&'()*+,;=%";

// An endpoint or a SAS is as the user wrote it.
std::string url_for_grant(std::string_view url) { return url_encode(url, kUrlPunctuation); }

std::string grant_line(std::string_view word, std::string_view value) { return fmt::format("{} {}\n", word, value); }

std::string whole_grant(const GrantExpiry& expiry, const std::string& lines) {
  const auto seconds = std::chrono::duration_cast<Seconds>(expiry.time.time_since_epoch());
  return fmt::format("train-grant 1\nexpires {}\n{}end\n", seconds.count(), lines);
}

const char* method_word(WriteGrant::Method method) {
  switch (method) {
    case WriteGrant::Method::post: return "post";
    case WriteGrant::Method::blob: return "blob";
    case WriteGrant::Method::share: return "share";
  }
  throw Error(ErrorKind::bug, "unknown kind of grant");
}

std::string form_lines(const WriteGrant& grant) {
  auto lines = grant_line("prefix", url_encode(grant.prefix, "/"));
  for (const auto& [name, value] : grant.fields) {
    // A field has no encoding, and is signed as it is.
    if (url_for_grant(value) != value) {
      throw Error(ErrorKind::rejected, "the storage credentials hold a space, a quote or another unusual character",
                  "copy them again");
    }
    lines += grant_line("field", fmt::format("{} {}", name, value));
  }
  return lines;
}

std::string put_lines(const WriteGrant& grant) {
  auto lines = grant_line("query", url_for_grant(grant.query));
  for (const auto& [name, value] : grant.headers) lines += grant_line("header", fmt::format("{}: {}", name, value));
  return lines;
}

}  // namespace

std::string write_grant_text(const WriteGrant& grant) {
  auto lines = grant_line("method", method_word(grant.method));
  lines += grant_line("url", url_for_grant(grant.url));
  lines += grant.method == WriteGrant::Method::post ? form_lines(grant) : put_lines(grant);
  lines += grant_line("max-bytes", std::to_string(grant.max_bytes));
  return whole_grant(grant.expiry, lines);
}

std::string read_grant_text(const ReadGrant& grant, const std::vector<Entry>& files) {
  auto lines = grant_line("url", url_for_grant(grant.url));
  if (!grant.query.empty()) lines += grant_line("query", url_for_grant(grant.query));

  for (std::size_t index = 0; index < files.size(); ++index) {
    const auto& file = files[index];
    constexpr std::size_t kMd5Bytes = 16;
    const bool has_md5 = file.checksum.digest.size() == kMd5Bytes && file.checksum.part_size == 0;
    Strings words{std::to_string(file.size), has_md5 ? to_hex(file.checksum.digest) : "-", url_encode(file.name, "/")};
    if (!grant.signatures.empty()) words.push_back(grant.signatures.at(index));
    lines += grant_line("file", join(words, " "));
  }
  return whole_grant(grant.expiry, lines);
}

std::string staged_grant_text(const ReadGrant& grant, const std::string& name) {
  auto url = grant.url + url_encode(name, "/");
  if (!grant.query.empty()) url += "?" + grant.query;
  if (!grant.signatures.empty()) url += grant.signatures.front();
  return whole_grant(grant.expiry, grant_line("list", url_for_grant(url)));
}

}  // namespace train
