#include "core/storage/folder_markers.hpp"

#include <optional>
#include <string_view>
#include <utility>

#include "core/base/text.hpp"

namespace train {
namespace {

// The folder that `object` stands for by its name alone; "" for the one that was listed.
std::optional<std::string> folder_marked_by(const Entry& object) {
  if (object.size > 0) return std::nullopt;

  std::string_view name = object.name;
  if (name.ends_with(kHadoopFolderSuffix)) {
    name.remove_suffix(std::string_view(kHadoopFolderSuffix).size());
  } else if (!name.empty() && !name.ends_with('/')) {
    return std::nullopt;
  }
  return trim_trailing(name, '/');
}

}  // namespace

std::vector<Entry> resolve_folder_markers(std::vector<Entry> objects) {
  const auto parents = folders_above(objects);
  std::set<std::string> folders;
  std::vector<Entry> entries;
  for (auto& object : objects) {
    const auto marked = folder_marked_by(object);
    const bool is_empty_parent = object.size == 0 && parents.contains(object.name);
    if (object.is_folder || is_empty_parent) {
      folders.insert(object.name);
    } else if (!marked) {
      entries.push_back(std::move(object));
    } else if (!marked->empty()) {
      folders.insert(*marked);
    }
  }

  std::erase_if(entries, [&](const Entry& entry) { return entry.size == 0 && folders.contains(entry.name); });
  for (const auto& name : folders) entries.push_back({.name = name, .is_folder = true});
  return entries;
}

std::set<std::string> folders_above(const std::vector<Entry>& entries) {
  std::set<std::string> folders;
  for (const auto& entry : entries) {
    auto slash = entry.name.rfind('/');
    while (slash != std::string::npos && slash > 0) {
      const bool is_new = folders.insert(entry.name.substr(0, slash)).second;
      if (!is_new) break;
      slash = entry.name.rfind('/', slash - 1);
    }
  }
  return folders;
}

}  // namespace train
