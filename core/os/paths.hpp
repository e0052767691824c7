#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/base/text.hpp"

// Paths as strings, which spares most files the weight of <filesystem>.
namespace train {

using Path = std::filesystem::path;

bool path_exists(const std::string& path);
bool is_folder(const std::string& path);
bool is_regular_file(const std::string& path);

std::string base_name(const std::string& path);
std::string parent_path(const std::string& path);
// `name` itself if it is absolute or `folder` is empty.
std::string join_path(const std::string& folder, const std::string& name);
// Without "." and "..", and without a trailing slash.
std::string normal_path(const std::string& path);
std::string absolute_path(const std::string& path);
// Absolute, with links resolved as far as the path exists.
std::string real_path(const std::string& path);
// What follows `folder` in `path`, "" if they are equal, nothing if `path` lies elsewhere. Compares text only.
std::optional<std::string> path_below(const std::string& folder, const std::string& path);
// The nearest folder at or above `folder` that holds .git.
std::optional<std::string> repository_root(const std::string& folder);

// Sorted names; none for a folder that does not exist.
Strings list_folder(const std::string& folder);
void make_folders(const std::string& path);
void remove_tree(const std::string& path);

}  // namespace train
