#include "core/base/secret_pattern.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <utility>

#include "core/base/percent.hpp"
#include "core/base/unicode.hpp"

namespace train {
namespace {

// The escapes that do not follow from a character's code.
constexpr auto kNamedEscapes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"\b", "\\b"},
    {"\t", "\\t"},
    {"\n", "\\n"},
    {"\f", "\\f"},
    {"\r", "\\r"},  // JSON and Python
    {" ", "+"},     // a form in a URL
    {"'", "'\\''"},
    {"'", "'\"'\"'"},      // a shell
    {"'", R"(\'"\'"\')"},  // that in Python
    {"'", "''"},
    {"\"", "\"\""},  // YAML and CSV
    {"&", "&amp;"},
    {"<", "&lt;"},
    {">", "&gt;"},
    {"\"", "&quot;"},
    {"'", "&apos;"},  // XML
});

using CodeUnits = std::vector<std::uint32_t>;

// Adds `units` as `prefix` and `digits` hex digits each, in lower and in upper case.
void add_hex_escapes(Strings& spellings, std::string_view prefix, int digits, const CodeUnits& units) {
  std::string lower_case;
  std::string upper_case;
  for (const auto unit : units) {
    lower_case += fmt::format("{}{:0{}x}", prefix, unit, digits);
    upper_case += fmt::format("{}{:0{}X}", prefix, unit, digits);
  }
  append(spellings, {lower_case, upper_case});
}

Strings spellings_of(const Character& character) {
  const std::string plain(character.bytes);
  CodeUnits bytes;
  for (const char byte : plain) bytes.push_back(static_cast<unsigned char>(byte));
  // Python reads a stray byte of a variable as a lone surrogate.
  const std::uint32_t code_point = character.code_point.value_or(0xDC00 + bytes.front());

  Strings spellings{plain};
  if (plain.size() == 1) spellings.push_back("\\" + plain);
  for (const auto& [named, escape] : kNamedEscapes) {
    if (named == plain) spellings.emplace_back(escape);
  }
  add_hex_escapes(spellings, "%", 2, bytes);
  add_hex_escapes(spellings, "%25", 2, bytes);  // a URL inside a URL
  add_hex_escapes(spellings, "\\x", 2, bytes);
  add_hex_escapes(spellings, "\\u", 4, utf16_units(code_point));
  // HTML's character references
  append(spellings,
         {fmt::format("&#{};", code_point), fmt::format("&#x{:x};", code_point), fmt::format("&#x{:X};", code_point)});
  if (code_point <= 0xFF) add_hex_escapes(spellings, "\\x", 2, {code_point});
  if (code_point > 0xFFFF) add_hex_escapes(spellings, "\\U", 8, {code_point});

  // Escaped text is often escaped again, as when a JSON logger prints a dict.
  Strings escaped_twice;
  for (const auto& spelling : spellings) {
    if (!spelling.starts_with('\\')) continue;
    escaped_twice.push_back(replace_all(spelling, "\\", "\\\\"));
    escaped_twice.push_back(url_encode(spelling));
  }
  if (plain == "\"" || plain == "'" || plain == "/") escaped_twice.push_back(R"(\\\)" + plain);
  append(spellings, escaped_twice);

  std::ranges::sort(spellings);
  const auto repeated = std::ranges::unique(spellings);
  spellings.erase(repeated.begin(), repeated.end());
  return spellings;
}

// The letters and digits that `text` starts with, or else its first character.
std::string_view first_part(std::string_view text) {
  const auto run_length = static_cast<std::size_t>(std::ranges::find_if_not(text, is_alnum) - text.begin());
  return run_length > 0 ? text.substr(0, run_length) : take_character(text).bytes;
}

}  // namespace

SecretPattern::SecretPattern(std::string_view secret) {
  std::map<std::string_view, std::size_t> known_parts;
  while (!secret.empty()) {
    const auto part = first_part(secret);
    secret.remove_prefix(part.size());
    const bool is_run = is_alnum(part.front());
    if (is_run && part.size() > longest_run_.size()) longest_run_ = part;

    const auto [known, is_new] = known_parts.try_emplace(part, spellings_.size());
    if (is_new) {
      auto unread = part;
      spellings_.push_back(is_run ? Strings{std::string(part)} : spellings_of(take_character(unread)));
    }
    parts_.push_back(known->second);
    max_length_ += std::ranges::max_element(spellings_[known->second], {}, &std::string::size)->size();
  }

  for (const auto& spelling : spellings_.front()) {
    if (!first_bytes_.ends_with(spelling.front())) first_bytes_ += spelling.front();
  }
}

TextRanges SecretPattern::find_all(std::string_view text) const {
  TextRanges found;
  if (!contains(text, longest_run_)) return found;

  auto begin = text.find_first_of(first_bytes_);
  while (begin != std::string_view::npos) {
    const auto length = match_start_of(text.substr(begin)).length;
    if (length > 0) found.push_back({begin, begin + length});
    begin = text.find_first_of(first_bytes_, begin + 1);
  }
  return found;
}

std::size_t SecretPattern::find_unfinished(std::string_view text) const {
  auto begin = text.find_first_of(first_bytes_, text.size() - std::min(text.size(), max_length_));
  while (begin != std::string_view::npos) {
    if (match_start_of(text.substr(begin)).needs_more_text) return begin;
    begin = text.find_first_of(first_bytes_, begin + 1);
  }
  return text.size();
}

SecretPattern::Match SecretPattern::match_start_of(std::string_view text) const {
  Match match;
  // A backslash may stand for itself or start an escape, so the parts so far can end in several places.
  std::vector<std::size_t> ends{0};
  std::vector<std::size_t> next_ends;
  for (const auto part : parts_) {
    next_ends.clear();
    for (const auto end : ends) {
      const auto rest = text.substr(end);
      for (const auto& spelling : spellings_[part]) {
        if (rest.starts_with(spelling)) {
          const auto next_end = end + spelling.size();
          if (std::ranges::find(next_ends, next_end) == next_ends.end()) next_ends.push_back(next_end);
        } else if (spelling.starts_with(rest)) {
          match.needs_more_text = true;
        }
      }
    }
    if (next_ends.empty()) return match;
    ends.swap(next_ends);
  }
  match.length = std::ranges::max(ends);
  return match;
}

}  // namespace train
