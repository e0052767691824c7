#include "core/code/ignore_rules.hpp"

#include <fnmatch.h>

namespace train {
namespace {

bool matches_name(const std::string& pattern, const char* name) { return fnmatch(pattern.c_str(), name, 0) == 0; }

// Goes back to the last "**" only, so the time stays quadratic however many there are.
bool matches_path(const Strings& pattern, const Strings& path) {
  std::size_t next = 0;
  std::optional<std::pair<std::size_t, std::size_t>> retry;
  for (std::size_t at = 0; at < path.size();) {
    if (next < pattern.size() && pattern[next] == "**") {
      if (++next == pattern.size()) return true;
      retry = {next, at};
    } else if (next < pattern.size() && matches_name(pattern[next], path[at].c_str())) {
      ++next;
      ++at;
    } else if (retry) {
      next = retry->first;
      at = ++retry->second;
    } else {
      return false;
    }
  }
  return next == pattern.size();
}

}  // namespace

void IgnoreRules::add(const std::string& folder, std::string_view text) {
  for (auto line : split(text, "\n")) {
    while (line.ends_with(' ') && !line.ends_with("\\ ")) line.pop_back();
    if (line.starts_with('#')) continue;
    Rule rule{.prefix = trim_trailing(folder, '/') + '/',
              .lets_in = line.starts_with('!'),
              .folders_only = line.ends_with('/')};
    line = trim_trailing(line.substr(rule.lets_in ? 1 : 0), '/');
    if (line.empty()) continue;
    rule.anchored = contains(line, "/");
    rule.segments = split(line.substr(line.starts_with('/') ? 1 : 0), "/");
    rules_.push_back(std::move(rule));
  }
}

std::optional<bool> IgnoreRules::verdict(const std::string& path, bool is_folder) const {
  const char* name = path.c_str() + path.rfind('/') + 1;
  for (auto rule = rules_.rbegin(); rule != rules_.rend(); ++rule) {
    if ((rule->folders_only && !is_folder) || !path.starts_with(rule->prefix)) continue;
    if (rule->anchored ? matches_path(rule->segments, split(std::string_view(path).substr(rule->prefix.size()), "/"))
                       : matches_name(rule->segments[0], name)) {
      return !rule->lets_in;
    }
  }
  return std::nullopt;
}

}  // namespace train
