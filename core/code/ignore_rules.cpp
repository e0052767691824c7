#include "core/code/ignore_rules.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <cstring>
#include <sstream>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/units.hpp"

namespace train {
namespace {

constexpr std::size_t kMaxRules = 250'000;
constexpr std::size_t kMaxTextMebibytes = 16;

// A position in a rule's segments.
class SegmentCursor {
 public:
  explicit SegmentCursor(const std::string& segments)
      : current_(segments.c_str()), end_(segments.c_str() + segments.size() + 1) {}

  [[nodiscard]] bool is_at_end() const { return current_ == end_; }
  // "**" stands for any number of names.
  [[nodiscard]] bool is_wildcard() const { return !is_at_end() && std::strcmp(current_, "**") == 0; }
  [[nodiscard]] bool matches(const std::string& name) const {
    return !is_at_end() && fnmatch(current_, name.c_str(), 0) == 0;
  }
  void advance() { current_ += std::strlen(current_) + 1; }

 private:
  const char* current_;
  const char* end_;
};

// Matches segment by segment. After a mismatch only the last "**" is tried again with one more name, so the time stays
// quadratic however many there are.
bool matches_path(const std::string& segments, const Strings& names) {
  struct Position {
    SegmentCursor segment;
    std::size_t name = 0;
  };
  Position at{.segment = SegmentCursor(segments)};
  std::optional<Position> after_wildcard;

  while (at.name < names.size()) {
    if (at.segment.is_wildcard()) {
      at.segment.advance();
      if (at.segment.is_at_end()) return true;
      after_wildcard = at;
    } else if (at.segment.matches(names[at.name])) {
      at.segment.advance();
      ++at.name;
    } else if (after_wildcard) {
      ++after_wildcard->name;
      at = *after_wildcard;
    } else {
      return false;
    }
  }
  return at.segment.is_at_end();
}

// A space after a backslash stays.
std::string_view without_trailing_spaces(std::string_view line) {
  while (line.ends_with(' ') && !line.ends_with("\\ ")) line.remove_suffix(1);
  return line;
}

Error over_ignore_limit(const std::string& limit) {
  return usage_error("the ignore files have more than the limit of " + limit,
                     "list folders or patterns such as *.jpg instead of single files");
}

}  // namespace

void IgnoreRules::add(const std::string& folder, std::string_view text) {
  text_size_ += text.size();
  if (text_size_ > kMaxTextMebibytes * kMiB) throw over_ignore_limit(fmt::format("{} MiB", kMaxTextMebibytes));

  auto prefix = trim_trailing(folder, '/') + '/';
  if (folders_.empty() || folders_.back().folder != prefix) folders_.push_back({.folder = std::move(prefix)});

  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) add_line(line);
}

void IgnoreRules::add_line(std::string_view line) {
  if (line.starts_with('#')) return;

  // To git, a NUL ends the pattern.
  auto pattern = without_trailing_spaces(line.substr(0, line.find('\0')));
  Rule rule{.negated = pattern.starts_with('!'), .folders_only = pattern.ends_with('/')};
  if (rule.negated) pattern.remove_prefix(1);
  while (pattern.ends_with('/')) pattern.remove_suffix(1);
  if (pattern.empty()) return;

  rule.anchored = contains(pattern, "/");
  if (pattern.starts_with('/')) pattern.remove_prefix(1);
  rule.segments = pattern;
  std::ranges::replace(rule.segments, '/', '\0');

  ++rule_count_;
  if (rule_count_ > kMaxRules) throw over_ignore_limit(fmt::format("{} rules", kMaxRules));
  folders_.back().rules.push_back(std::move(rule));
}

std::optional<bool> IgnoreRules::is_ignored(const std::string& path, bool is_folder) const {
  for (auto group = folders_.rbegin(); group != folders_.rend(); ++group) {
    if (group->rules.empty() || !path.starts_with(group->folder)) continue;
    const auto names = split(std::string_view(path).substr(group->folder.size()), "/");
    for (auto rule = group->rules.rbegin(); rule != group->rules.rend(); ++rule) {
      if (rule->matches(names, is_folder)) return !rule->negated;
    }
  }
  return std::nullopt;
}

bool IgnoreRules::may_match_inside(const std::string& folder) const {
  return std::ranges::any_of(folders_, [&](const FolderRules& group) {
    if (!folder.starts_with(group.folder)) return false;
    const auto names = split(std::string_view(folder).substr(group.folder.size()), "/");
    return std::ranges::any_of(group.rules,
                               [&](const Rule& rule) { return !rule.negated && rule.may_match_inside(names); });
  });
}

bool IgnoreRules::Rule::may_match_inside(const Strings& names) const {
  if (!anchored) return true;

  SegmentCursor segment(segments);
  for (const auto& name : names) {
    if (segment.is_wildcard()) return true;
    if (!segment.matches(name)) return false;
    segment.advance();
  }
  return !segment.is_at_end();
}

bool IgnoreRules::Rule::matches(const Strings& names, bool is_folder) const {
  if (folders_only && !is_folder) return false;
  return anchored ? matches_path(segments, names) : SegmentCursor(segments).matches(names.back());
}

}  // namespace train
