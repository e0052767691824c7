#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace train {

using Strings = std::vector<std::string>;
using StringMap = std::map<std::string, std::string>;

// Keeps empty items, so "" gives one.
Strings split(std::string_view text, std::string_view separator);
// The text before and after the first `separator`. Nothing if there is none.
std::optional<std::pair<std::string, std::string>> split_once(std::string_view text, std::string_view separator);
// The same, with all of `text` as the first part if there is no separator.
std::pair<std::string, std::string> cut(std::string_view text, std::string_view separator);
std::string join(const Strings& items, std::string_view separator);
// For a message: "a, b and 3 more".
std::string join_first(Strings names, std::size_t max_named = 5);
void append(Strings& list, const Strings& more);
// Adds `item` at the end, unless the list has it.
void add_once(Strings& list, const std::string& item);

// Without spaces, tabs and line ends at either end.
std::string trim(std::string_view text);
std::string trim_trailing(std::string_view text, char unwanted);
// These two change ASCII letters only, whatever the locale.
std::string lower(std::string_view text);
std::string upper(std::string_view text);
// "basic-gpu" for "BASIC_GPU".
std::string kebab_case(std::string_view word);

std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
bool contains(std::string_view text, std::string_view part);
bool contains(const Strings& items, std::string_view item);
// The value under `key`, or "".
std::string lookup(const StringMap& map, const std::string& key);

bool is_digit(char c);
bool is_alpha(char c);
bool is_alnum(char c);
// Whether `text` holds only ASCII letters, digits and the characters of `others`.
bool only_alnum_or(std::string_view text, std::string_view others);

// For text that is not a valid value, to_* returns nothing and parse_* throws a usage error.
std::optional<std::int64_t> to_integer(std::string_view text);
std::int64_t parse_integer(std::string_view text, std::int64_t minimum, std::int64_t maximum);
// true, yes, on and their opposites, in any case.
std::optional<bool> to_boolean(std::string_view text);
bool parse_boolean(std::string_view text);

// The candidate that `word` is most likely a typo of.
std::optional<std::string> nearest(std::string_view word, const Strings& candidates);
// A hint that names the nearest candidate, or else lists them.
std::string suggest(std::string_view word, const Strings& candidates);
// The choice that matches `word`, ignoring case and the difference between _ and -. Throws if none does.
std::string parse_choice(std::string_view word, const Strings& choices);

// Quoted, if need be, so that a POSIX shell reads it as one word.
std::string shell_quote(std::string_view word);
// "1 file", "2 files".
std::string count_of(std::size_t count, std::string_view noun);

}  // namespace train
