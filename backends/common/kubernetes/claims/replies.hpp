#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.hpp"
#include "core/storage/store.hpp"

// What the tools in a claim's pod print. None of it is trusted.
namespace train::k8s {

struct VolumeFile {
  enum class Type : std::uint8_t { file, folder, link, other };

  Type type = Type::other;
  Entry entry;
};

// "MODE SIZE DATE TIME ZONE", from stat, and a name after it if there is one. Nothing for any other text.
std::optional<VolumeFile> parse_file_status(std::string_view line);
// The output of `list`, with names relative to the folder. Throws if it is malformed.
std::vector<VolumeFile> parse_volume_listing(std::string_view output);
// The raw digests in what md5sum prints for `names`. Nothing unless there is one for each.
std::optional<Strings> parse_md5_lines(std::string_view output, const Strings& names);

// The cause in a tool's first complaint, such as "No space left on device".
std::string cause_in_errors(const std::string& errors);

}  // namespace train::k8s
