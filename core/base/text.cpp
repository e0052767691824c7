#include "core/base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "core/base/error.hpp"

namespace train {
namespace {

// Edit distance, where swapping two neighbours counts once.
std::size_t distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

std::string folded(std::string_view word) { return replace_all(lower(word), "_", "-"); }

}  // namespace

Strings split(std::string_view text, std::string_view separator) {
  Strings items;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    items.emplace_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  items.emplace_back(text);
  return items;
}

std::optional<std::pair<std::string, std::string>> split_once(std::string_view text, std::string_view separator) {
  const auto at = text.find(separator);
  if (at == std::string_view::npos) return std::nullopt;
  return std::pair{std::string(text.substr(0, at)), std::string(text.substr(at + separator.size()))};
}

std::pair<std::string, std::string> cut(std::string_view text, std::string_view separator) {
  return split_once(text, separator).value_or(std::pair{std::string(text), std::string()});
}

std::string join(const Strings& items, std::string_view separator) {
  std::string text;
  for (const auto& item : items) {
    if (&item != items.data()) text += separator;
    text += item;
  }
  return text;
}

void append(Strings& list, const Strings& more) { list.insert(list.end(), more.begin(), more.end()); }

std::string trim(std::string_view text) {
  constexpr std::string_view kBlank = " \t\r\n";
  const auto first = text.find_first_not_of(kBlank);
  if (first == std::string_view::npos) return {};
  return std::string(text.substr(first, text.find_last_not_of(kBlank) - first + 1));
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
  return join(split(text, from), to);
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

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most) {
  const auto number = to_integer(text);
  if (!number || *number < least || *number > most) {
    throw usage_error(fmt::format("'{}' is not a whole number from {} to {}", text, least, most));
  }
  return *number;
}

std::optional<bool> to_boolean(std::string_view text) {
  if (text.size() > 5) return std::nullopt;
  const auto word = lower(text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  return std::nullopt;
}

bool parse_boolean(std::string_view text) {
  if (const auto value = to_boolean(text)) return *value;
  throw usage_error(fmt::format("'{}' is neither true nor false", text));
}

std::optional<std::string> nearest(std::string_view word, const Strings& candidates) {
  constexpr std::size_t kLongestTypo = 100;
  if (word.size() > kLongestTypo) return std::nullopt;
  std::optional<std::string> best;
  auto least = std::max<std::size_t>(2, word.size() / 3 + 1);
  for (const auto& candidate : candidates) {
    if (const auto edits = distance(folded(word), folded(candidate)); edits < least) {
      least = edits;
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
    if (folded(choice) == folded(word)) return choice;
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
