#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/code/archive.hpp"

// An archive that was packed earlier, and has been fetched from where a job keeps it. It is never unpacked to disk.
namespace train {

// Reads the whole of `file`, for its digest.
Archive archive_in(File file);
Archive archive_of_bytes(std::string_view bytes);

// The files in `archive`. Those named in `to_read` get their content, unless it is too large to be rewritten.
CodeFiles list_archive(const Archive& archive, const Strings& to_read = {});

// `archive`, with the content of each of `changed` in place of what it has under that name.
Archive repack(const Archive& archive, const StringMap& changed);

// Nothing if `zip` has no such file, or is no zip.
std::optional<std::string> file_in_zip(std::string_view zip, const std::string& name);

}  // namespace train
