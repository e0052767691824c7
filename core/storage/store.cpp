#include "core/storage/store.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>

#include "core/os/random.hpp"
#include "core/os/signals.hpp"
#include "core/os/time_limit.hpp"
#include "core/storage/bulk_copier.hpp"

namespace train {
namespace {

constexpr std::string_view kPartialPrefix = ".train-partial-";
constexpr std::size_t kPartialDigits = 12;

}  // namespace

bool Store::has_folder(const std::string&) { return false; }

void Store::check_path(const std::string&) const {}

void Store::write(const std::string& path, std::string_view bytes, const std::string& md5) {
  const auto upload = begin(path, bytes.size(), md5);
  if (!bytes.empty()) upload->put(0, 0, bytes);
  upload->finish(md5);
}

std::string Store::presigned_url(const std::string& path) {
  throw usage_error("a replica cannot reach " + path + " on this machine", "put it in a bucket, container or share");
}

std::optional<Entry> stat_before_writing(Store& store, const std::string& path) {
  expect_writes(store);
  try {
    return store.stat(path);
  } catch (const Error& error) {
    // If the credentials are wrong, the write says so.
    if (error.kind() != ErrorKind::rejected) throw;
    return std::nullopt;
  }
}

std::uint64_t part_size_for(std::uint64_t size, std::uint64_t max_parts) {
  constexpr std::uint64_t kStep = 8 * kMiB;
  const auto steps = size / (max_parts * kStep) + 1;
  return steps * kStep;
}

std::size_t part_count(std::uint64_t size, std::uint64_t part_size) { return (size - 1) / part_size + 1; }

std::string folder_prefix(const std::string& folder) { return folder.empty() ? "" : folder + "/"; }

std::string name_after_prefix(const std::string& name, const std::string& prefix) {
  return name.substr(std::min(prefix.size(), name.size()));
}

void check_object_name_length(std::size_t length, std::string_view unit) {
  constexpr std::size_t kMaxLength = 1024;
  if (length <= kMaxLength) return;
  throw Error(ErrorKind::rejected,
              fmt::format("the name is too long: it would have {} {}, and the limit is {}", length, unit, kMaxLength));
}

Error changed_file_error(const std::string& name, ErrorKind kind) {
  return {kind, name + " changed while it was being read", "try again"};
}

void try_to_clean_up(const std::function<void()>& action) {
  // A pending signal would abort the clean-up's requests, and its error has been thrown already.
  if (std::uncaught_exceptions() > 0) forget_interruption();
  constexpr Milliseconds kTimeToCleanUp{500};
  const auto limit = TimeLimit::at_least(kTimeToCleanUp);
  try {
    action();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
}

std::string partial_name(const std::string& path) {
  const auto slash = path.rfind('/');
  const auto folder = slash == std::string::npos ? "" : path.substr(0, slash + 1);
  return folder + std::string(kPartialPrefix) + random_hex(kPartialDigits);
}

bool is_partial_name(std::string_view name) {
  if (!name.starts_with(kPartialPrefix)) return false;
  const auto rest = name.substr(kPartialPrefix.size());
  if (rest.size() == kPartialDigits) return rest.find_first_not_of("0123456789abcdef") == std::string_view::npos;

  // The launcher's, from parts/store.sh: mktemp's letters, a dash, and the digit of a parallel copy.
  constexpr std::size_t kMktempLetters = 6;
  const auto halves = split_once(rest, "-");
  if (!halves || halves->first.size() != kMktempLetters || !only_alnum_or(halves->first, "")) return false;
  return halves->second.empty() || (halves->second.size() == 1 && is_digit(halves->second.front()));
}

}  // namespace train
