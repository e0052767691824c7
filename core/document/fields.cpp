#include "core/document/fields.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/key_like.hpp"

namespace train {
namespace {

// As the list of known keys would have it.
std::string usual_spelling(const std::string& key, const Strings& known_keys, Fields::Spelling spelling) {
  if (spelling == Fields::Spelling::camel_or_snake_case) return camel_case(key);
  if (spelling == Fields::Spelling::exact) return key;
  const auto known = std::ranges::find(known_keys, lower(key), lower);
  return known == known_keys.end() ? key : *known;
}

}  // namespace

Field::Field(const Value& value, std::string file, std::string key)
    : value_(&value), file_(std::move(file)), key_(std::move(key)) {}

std::string Field::location() const {
  const auto file_and_line = fmt::format("{}:{}", file_, std::max(1, value_->line()));
  // A line of a pasted key can end up as the key of a map.
  return key_.empty() || may_be_key(key_) ? file_and_line : file_and_line + ": " + key_;
}

Error Field::error(const std::string& message, std::string hint) const {
  return usage_error(message, std::move(hint)).at(location());
}

const std::string& Field::text() const {
  if (value_->is_null()) throw error("the value is missing", R"(write "" for empty text, and quote the word null)");
  if (!value_->is_scalar()) {
    throw error(fmt::format("expected one value, found a {}", value_->is_map() ? "map" : "list"),
                "quote text that holds ': ' or starts with [ or {");
  }

  const auto& text = value_->text();
  const bool in_curly_quotes = text.starts_with("\u201c") && text.ends_with("\u201d");
  // A program's arguments may be any text.
  if (in_curly_quotes && key_ != "args") {
    const bool is_variable = upper(key_) == key_;
    const auto shown = is_variable || may_be_key(text) ? "the value" : text;
    throw error(shown + " has a curly quote, probably pasted from a web page", "replace it with a straight quote");
  }
  return text;
}

int Field::integer(int minimum, int maximum) const {
  return parsed([&](std::string_view spelling) {
    // Programs that generate configs often write 2 as 2.0.
    if (spelling.ends_with(".0")) spelling.remove_suffix(2);
    // 010 is 8 in YAML 1.1 and 10 in YAML 1.2. Up to 07 they agree.
    const bool is_ambiguous = spelling.starts_with('0') && to_integer(spelling).value_or(0) > 7;
    if (is_ambiguous) throw usage_error(fmt::format("'{}' may be octal or decimal", spelling), "drop the leading zero");
    return static_cast<int>(parse_integer(spelling, minimum, maximum));
  });
}

bool Field::boolean() const { return parsed(parse_boolean); }

std::string Field::choice(const Strings& choices) const {
  return parsed([&](const std::string& word) { return parse_choice(word, choices); });
}

std::vector<Field> Field::items() const {
  if (!value_->is_list()) return {*this};
  std::vector<Field> result;
  for (const auto& item : value_->items()) result.emplace_back(item, file_, key_);
  return result;
}

Strings Field::texts() const {
  Strings result;
  for (const auto& item : items()) result.push_back(item.text());
  return result;
}

std::vector<Field> Field::members() const {
  if (!value_->is_map() && !value_->is_null()) throw error("expected a map of `key: value` lines");
  std::vector<Field> result;
  for (const auto& [key, member] : value_->members()) result.emplace_back(member, file_, key);
  return result;
}

StringMap Field::text_map() const {
  StringMap result;
  for (const auto& member : members()) result[member.key()] = member.value().is_null() ? "" : member.text();
  return result;
}

Fields::Fields(const Field& map, const Strings& known_keys, Spelling spelling) : map_(map) {
  for (const auto& member : map.members()) {
    if (member.key().starts_with("x-")) continue;
    auto key = usual_spelling(member.key(), known_keys, spelling);
    if (contains(key, "\u00a0")) {
      throw member.error("the key has a no-break space, probably pasted from a web page", "indent with plain spaces");
    }
    if (!contains(known_keys, key)) throw member.error("unknown key", suggest(key, known_keys));
    const bool is_duplicate = std::ranges::count(members_, key, &Member::key) > 0;
    if (is_duplicate) throw member.error(fmt::format("duplicate key: {} is given in two spellings", key));
    if (!member.value().is_null()) members_.push_back({.key = std::move(key), .field = member});
  }
}

std::optional<Field> Fields::operator[](std::string_view key) const {
  const auto member = std::ranges::find(members_, key, &Member::key);
  if (member == members_.end()) return std::nullopt;
  member->was_read = true;
  return member->field;
}

std::vector<Field> Fields::unread() const {
  std::vector<Field> fields;
  for (const auto& member : members_) {
    if (!member.was_read) fields.push_back(member.field);
  }
  return fields;
}

void Fields::pass_over(std::string_view key) const { (void)(*this)[key]; }

Field Fields::required(std::string_view key) const {
  const auto field = (*this)[key];
  if (!field) throw map_.error(fmt::format("the key {} is missing", key));
  return *field;
}

void Fields::read(std::string_view key, std::string& target) const {
  const auto field = (*this)[key];
  if (field) target = field->text();
}

void Fields::read(std::string_view key, bool& target) const {
  const auto field = (*this)[key];
  if (field) target = field->boolean();
}

std::string camel_case(std::string_view snake_case) {
  std::string result;
  for (const auto& word : split(snake_case, "_")) {
    const bool keeps_case = result.empty() || word.empty();
    result += keeps_case ? word : upper(word.substr(0, 1)) + word.substr(1);
  }
  return result;
}

std::size_t Field::choice_index(const Strings& choices) const {
  return static_cast<std::size_t>(std::ranges::find(choices, choice(choices)) - choices.begin());
}

std::vector<Field> Fields::items(std::string_view key) const {
  const auto field = (*this)[key];
  return field ? field->items() : std::vector<Field>();
}

std::vector<Field> Fields::members(std::string_view key) const {
  const auto field = (*this)[key];
  return field ? field->members() : std::vector<Field>();
}

}  // namespace train
