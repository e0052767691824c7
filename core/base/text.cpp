#include "core/base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/base/error.hpp"

namespace train {
namespace {

// The number of insertions, deletions, substitutions and swaps of two neighbours that turn `a` into `b`.
// https://en.wikipedia.org/wiki/Damerau-Levenshtein_distance#Optimal_string_alignment_distance
std::size_t edit_distance(std::string_view a, std::string_view b) {
  // cost[i][j] is the distance between the first i characters of `a` and the first j of `b`.
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) cost[i][0] = i;
  for (std::size_t j = 0; j <= b.size(); ++j) cost[0][j] = j;

  for (std::size_t i = 1; i <= a.size(); ++i) {
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const auto deletion = cost[i - 1][j] + 1;
      const auto insertion = cost[i][j - 1] + 1;
      const auto substitution = cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      cost[i][j] = std::min({deletion, insertion, substitution});

      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

Strings split(std::string_view text, std::string_view separator) {
  Strings items;
  while (true) {
    const auto end = text.find(separator);
    items.emplace_back(text.substr(0, end));
    if (end == std::string_view::npos) return items;
    text.remove_prefix(end + separator.size());
  }
}

std::optional<std::pair<std::string, std::string>> split_once(std::string_view text, std::string_view separator) {
  const auto at = text.find(separator);
  if (at == std::string_view::npos) return std::nullopt;
  return std::pair{std::string(text.substr(0, at)), std::string(text.substr(at + separator.size()))};
}

std::pair<std::string, std::string> cut(std::string_view text, std::string_view separator) {
  auto halves = split_once(text, separator);
  if (!halves) return {std::string(text), ""};
  return std::move(*halves);
}

std::string join(const Strings& items, std::string_view separator) {
  std::string text;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (index > 0) text += separator;
    text += items[index];
  }
  return text;
}

std::string join_first(Strings names, std::size_t max_named) {
  if (names.size() <= max_named) return join(names, ", ");
  const auto unnamed = names.size() - max_named;
  names.resize(max_named);
  return join(names, ", ") + " and " + std::to_string(unnamed) + " more";
}

void append(Strings& list, const Strings& more) { list.insert(list.end(), more.begin(), more.end()); }

void add_once(Strings& list, const std::string& item) {
  if (!contains(list, item)) list.push_back(item);
}

std::string kebab_case(std::string_view word) { return replace_all(lower(word), "_", "-"); }

std::string trim(std::string_view text) {
  constexpr std::string_view kBlank = " \t\r\n";
  const auto first = text.find_first_not_of(kBlank);
  if (first == std::string_view::npos) return {};
  const auto last = text.find_last_not_of(kBlank);
  return std::string(text.substr(first, last - first + 1));
}

std::string trim_trailing(std::string_view text, char unwanted) {
  while (text.ends_with(unwanted)) text.remove_suffix(1);
  return std::string(text);
}

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string upper(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
  }
  return result;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  while (true) {
    const auto end = text.find(from);
    result += text.substr(0, end);
    if (end == std::string_view::npos) return result;
    result += to;
    text.remove_prefix(end + from.size());
  }
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool contains(const Strings& items, std::string_view item) { return std::ranges::find(items, item) != items.end(); }

std::string lookup(const StringMap& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? std::string() : found->second;
}

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_alpha(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool is_alnum(char c) { return is_digit(c) || is_alpha(c); }

bool only_alnum_or(std::string_view text, std::string_view others) {
  return std::ranges::all_of(text, [&](char c) { return is_alnum(c) || others.find(c) != std::string_view::npos; });
}

std::optional<std::int64_t> to_integer(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::int64_t parse_integer(std::string_view text, std::int64_t minimum, std::int64_t maximum) {
  const auto number = to_integer(text);
  if (!number || *number < minimum || *number > maximum) {
    throw usage_error(fmt::format("'{}' is not a whole number from {} to {}", text, minimum, maximum));
  }
  return *number;
}

std::optional<bool> to_boolean(std::string_view text) {
  // This runs on every unquoted YAML scalar, so long ones are not copied.
  if (text.size() > std::string_view("false").size()) return std::nullopt;
  const auto word = lower(text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

bool parse_boolean(std::string_view text) {
  const auto value = to_boolean(text);
  if (!value) throw usage_error(fmt::format("'{}' is neither true nor false", text));
  return *value;
}

std::optional<std::string> nearest(std::string_view word, const Strings& candidates) {
  constexpr std::size_t kMaxTypoLength = 100;
  if (word.size() > kMaxTypoLength) return std::nullopt;

  // A typo has about one edit in three characters at most.
  const auto max_edits = std::max<std::size_t>(1, word.size() / 3);
  std::optional<std::string> best;
  auto fewest_edits = max_edits + 1;
  for (const auto& candidate : candidates) {
    const auto edits = edit_distance(kebab_case(word), kebab_case(candidate));
    if (edits < fewest_edits) {
      fewest_edits = edits;
      best = candidate;
    }
  }
  return best;
}

std::string suggest(std::string_view word, const Strings& candidates) {
  if (const auto match = nearest(word, candidates)) return fmt::format("did you mean {}?", *match);
  return candidates.empty() ? "" : "choose from " + join(candidates, ", ");
}

std::string parse_choice(std::string_view word, const Strings& choices) {
  for (const auto& choice : choices) {
    if (kebab_case(choice) == kebab_case(word)) return choice;
  }
  throw usage_error(fmt::format("unknown value '{}'", word), suggest(word, choices));
}

std::string shell_quote(std::string_view word) {
  if (!word.empty() && only_alnum_or(word, "_-./:,@%+=")) return std::string(word);
  return "'" + replace_all(word, "'", "'\\''") + "'";
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace train
