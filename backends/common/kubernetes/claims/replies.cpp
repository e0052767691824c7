#include "backends/common/kubernetes/claims/replies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/base/digest.hpp"

namespace train::k8s {
namespace {

// The type's bits in Linux's st_mode.
VolumeFile::Type type_of_mode(unsigned mode) {
  switch (mode & 0xf000U) {
    case 0x8000U: return VolumeFile::Type::file;
    case 0x4000U: return VolumeFile::Type::folder;
    case 0xa000U: return VolumeFile::Type::link;
    default: return VolumeFile::Type::other;
  }
}

std::string_view take_word(std::string_view& text) {
  const auto word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(text.size(), word.size() + 1));
  return word;
}

}  // namespace

std::optional<VolumeFile> parse_file_status(std::string_view line) {
  const auto mode_text = take_word(line);
  const auto size = to_integer(take_word(line));
  const auto date = take_word(line);
  const auto time = take_word(line);
  const auto zone = take_word(line);

  unsigned mode = 0;
  const auto* mode_end = mode_text.data() + mode_text.size();
  const bool has_mode = std::from_chars(mode_text.data(), mode_end, mode, 16).ptr == mode_end;
  if (!has_mode || !size || *size < 0 || zone.empty()) return std::nullopt;

  return VolumeFile{.type = type_of_mode(mode),
                    .entry = {.name = std::string(line),
                              .size = static_cast<std::uint64_t>(*size),
                              .version = fmt::format("{} {} {}", *size, date, time)}};
}

std::vector<VolumeFile> parse_volume_listing(std::string_view output) {
  constexpr std::string_view kRecordEnd = "//\n";
  std::vector<VolumeFile> files;
  while (!output.empty()) {
    const auto end = output.find(kRecordEnd);
    auto file = parse_file_status(output.substr(0, end));
    if (end == std::string_view::npos || !file || !file->entry.name.starts_with("./")) {
      throw Error(ErrorKind::rejected, "the pod's list of files is malformed", "try another --pvc-image");
    }
    file->entry.name.erase(0, 2);
    files.push_back(std::move(*file));
    output.remove_prefix(end + kRecordEnd.size());
  }
  return files;
}

std::optional<Strings> parse_md5_lines(std::string_view output, const Strings& names) {
  constexpr std::size_t kDigits = 32;
  Strings digests;
  for (const auto& name : names) {
    // GNU's md5sum escapes a name with a newline or a backslash, and starts that line with one. busybox's does not.
    const bool is_escaped = output.starts_with('\\');
    if (is_escaped) output.remove_prefix(1);
    const auto line_end = is_escaped ? output.find('\n') : kDigits + 2 + name.size();
    if (line_end < kDigits || line_end >= output.size() || output[line_end] != '\n') return std::nullopt;

    auto digest = from_hex(output.substr(0, kDigits));
    if (!digest) return std::nullopt;
    digests.push_back(std::move(*digest));
    output.remove_prefix(line_end + 1);
  }
  return digests;
}

std::string cause_in_errors(const std::string& errors) {
  // A later complaint may be the clearer one: busybox's tar says only "short write".
  static constexpr std::array kCauses{"No space left on device", "Disk quota exceeded", "Read-only file system",
                                      "File name too long"};
  for (const char* cause : kCauses) {
    if (contains(errors, cause)) return cause;
  }
  if (contains(errors, "short write") || contains(errors, "Wrote only")) return kCauses.front();
  return errors.empty() ? "a command in the pod failed" : cut(errors, "\n").first;
}

}  // namespace train::k8s
