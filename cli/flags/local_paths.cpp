#include "cli/flags/local_paths.hpp"

#include <functional>

#include "core/os/environment.hpp"
#include "core/os/paths.hpp"
#include "core/storage/uri.hpp"

namespace train::cli {
namespace {

std::optional<Span> find_location(const Flag& flag, const std::string& item) {
  using enum Setting::LocalPath;
  if (flag.local_path == no) return std::nullopt;
  if (flag.local_path == if_it_has_a_slash && !contains(item, "/")) return std::nullopt;
  if (flag.find_path) return flag.find_path(item);
  return Span{0, item.size()};
}

// Nothing if `location` is empty or in a store.
std::optional<std::string> as_local_path(const Flag& flag, const std::string& location) {
  if (location.empty()) return std::nullopt;
  if (flag.path_may_be_uri && lower(location).starts_with("file:///")) return cut(location, "://").second;
  if (flag.path_may_be_uri && is_remote(location)) return std::nullopt;
  return location.starts_with("~/") ? home_folder() + location.substr(1) : location;
}

void replace_paths(FlagValue& value, const std::function<std::string(const std::string& path)>& replacement) {
  try {
    for (auto& item : value.items) {
      const auto span = find_location(*value.flag, item);
      if (!span) continue;
      const auto path = as_local_path(*value.flag, item.substr(span->start, span->size));
      if (path) item.replace(span->start, span->size, replacement(*path));
    }
  } catch (const Error& error) {
    throw error.at(value.location);
  }
}

}  // namespace

std::string location_in(const Flag& flag, const std::string& item) {
  const auto span = find_location(flag, item);
  return span ? item.substr(span->start, span->size) : "";
}

void expand_home(FlagValue& value) {
  replace_paths(value, [](const std::string& expanded) { return expanded; });
}

Strings make_paths_absolute(FlagValue& value, const std::string& folder) {
  Strings paths;
  replace_paths(value, [&](const std::string& path) {
    paths.push_back(normal_path(join_path(folder, path)));
    return paths.back();
  });
  return paths;
}

std::optional<Span> find_record_value(const std::string& item, std::string_view key) {
  const auto prefix = std::string(key) + "=";
  if (!item.starts_with(prefix)) return std::nullopt;
  return Span{prefix.size(), item.size() - prefix.size()};
}

}  // namespace train::cli
