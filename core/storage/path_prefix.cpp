#include "core/storage/path_prefix.hpp"

#include <algorithm>

#include "core/storage/uri.hpp"

namespace train {
namespace {

constexpr std::string_view kBucketsFolder = "/gcs/";
constexpr std::string_view kBucketScheme = "gs://";

std::optional<std::string> respell_bucket(std::string_view text, std::string_view from, std::string_view to) {
  if (!text.starts_with(from)) return std::nullopt;
  const auto bucket_and_path = text.substr(from.size());
  // What follows may also be a template, such as $BUCKET.
  if (bucket_and_path.empty() || !is_alnum(bucket_and_path.front())) return std::nullopt;
  return std::string(to).append(bucket_and_path);
}

bool is_path_delimiter(char c) { return kPathDelimiters.find(c) != std::string_view::npos; }

// How many characters of `text` some key of `map` starts with. Its time hardly depends on the number of keys.
std::size_t length_shared_with_a_key(std::string_view text, const StringMap& map) {
  std::size_t shared = 0;
  while (shared < text.size()) {
    // If any key shares one more character, this one does.
    const auto entry = map.lower_bound(std::string(text.substr(0, shared + 1)));
    if (entry == map.end()) break;

    const auto common = static_cast<std::size_t>(std::ranges::mismatch(text, entry->first).in1 - text.begin());
    if (common <= shared) break;
    shared = common;
  }
  return shared;
}

// The whole paths that `text` starts with and that may be keys of `map`, longest first.
Strings candidate_paths(std::string_view text, const StringMap& map) {
  Strings paths;
  for (auto length = length_shared_with_a_key(text, map); length > 0; --length) {
    const auto path = text.substr(0, length);
    if (starts_with_path(text, path)) paths.emplace_back(path);
  }
  return paths;
}

// The entry for the longest path that `text` starts with, or null.
const StringMap::value_type* longest_path_at_start(std::string_view text, const StringMap& paths) {
  for (const auto& path : candidate_paths(text, paths)) {
    const auto entry = paths.find(path);
    if (entry != paths.end()) return &*entry;
  }
  return nullptr;
}

// The rule whose FROM is `path`, with the most slashes after it if there are several. Null if there is none.
const MapRule* rule_for_path(const StringMap& map, std::string path) {
  const MapRule* found = nullptr;
  auto rule = map.lower_bound(path);
  while (rule != map.end() && rule->first.starts_with(path)) {
    if (rule->first == path) found = &*rule;
    path += '/';
    rule = map.lower_bound(path);
  }
  return found;
}

}  // namespace

bool can_start_path(std::string_view text, std::size_t at) {
  if (at == 0) return true;
  const char before = text[at - 1];

  // A URI or a relative path can start anywhere but in the middle of a word or of another path.
  if (text[at] != '/') return !is_alnum(before) && before != '+' && before != '/' && before != '.';

  // /data is a path in --in=/data and in /bin:/data, but not in /old/data or in gs://data.
  if (before == ':') return !text.substr(at).starts_with("//");
  return before == '=' || is_path_delimiter(before);
}

bool starts_with_path(std::string_view text, std::string_view path) {
  if (path.empty() || !text.starts_with(path)) return false;
  if (text.size() == path.size()) return true;

  // A colon separates the paths of a list, and a backslash starts an escape such as \n or \".
  const char after = text[path.size()];
  return after == '/' || after == ':' || after == '\\' || is_path_delimiter(after);
}

void split_at_paths(std::string_view text, const StringMap& paths,
                    const std::function<void(std::string_view, const std::string*)>& visit) {
  std::size_t visited = 0;
  auto slash = text.find('/');
  while (slash != std::string_view::npos) {
    const auto* entry = can_start_path(text, slash) ? longest_path_at_start(text.substr(slash), paths) : nullptr;
    if (!entry) {
      slash = text.find('/', slash + 1);
      continue;
    }

    if (slash > visited) visit(text.substr(visited, slash - visited), nullptr);
    const auto& [path, replacement] = *entry;
    visit(path, &replacement);
    visited = slash + path.size();
    slash = text.find('/', visited);
  }
  if (visited < text.size()) visit(text.substr(visited), nullptr);
}

std::optional<std::string> bucket_path_as_uri(std::string_view text) {
  return respell_bucket(text, kBucketsFolder, kBucketScheme);
}

std::optional<std::string> bucket_uri_as_path(std::string_view text) {
  return respell_bucket(text, kBucketScheme, kBucketsFolder);
}

const MapRule* find_map_rule(const StringMap& map, std::string_view text) {
  for (const auto& path : candidate_paths(text, map)) {
    const auto* rule = path.ends_with('/') ? nullptr : rule_for_path(map, path);
    if (rule) return rule;
  }
  return nullptr;
}

std::string apply_map(const StringMap& map, const std::string& location) {
  const auto* rule = find_map_rule(map, location);
  if (!rule) return location;
  const auto& [from, to] = *rule;
  const auto [address, query] = cut_query(to);
  auto rest = location.substr(trim_trailing(from, '/').size());

  // "%" and "?" are ordinary characters in gs://b/50%?.csv, but must be escaped to stay so in a URL.
  const bool becomes_url = address.starts_with("https://") && !location.starts_with("https://");
  if (becomes_url) {
    rest = replace_all(rest, "%", "%25");
    rest = replace_all(rest, "?", "%3F");
  }

  auto mapped = trim_trailing(address, '/') + rest;
  if (!query.empty()) mapped += "?" + query;
  return mapped;
}

}  // namespace train
