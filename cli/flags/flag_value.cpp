#include "cli/flags/flag_value.hpp"

#include <fmt/format.h>

#include <climits>

#include "cli/flags/splitting.hpp"
#include "cli/flags/typos.hpp"

namespace train::cli {
namespace {

// Returns the value in the spelling of its choice, if the flag has choices.
std::string checked_text(const Flag& flag, std::string text) {
  if (text.empty() && !flag.may_be_empty) throw usage_error("the value is empty", "is a shell variable unset?");
  refuse_curly_quote(flag, text);
  if (text.ends_with('\r') && !flag.is_free_text) {
    throw usage_error("the value ends in a carriage return", "was the script saved with Windows line endings?");
  }
  if (flag.choices.empty()) return text;
  return parse_choice(text, flag.choices);
}

}  // namespace

StringMap FlagValue::record(const Strings& known_keys) const {
  StringMap fields;
  for (const auto& item : items) {
    const auto [key, value] = split_assignment(item, "the keys are " + join(known_keys, ", "));
    if (!contains(known_keys, key)) throw usage_error(fmt::format("unknown key '{}'", key), suggest(key, known_keys));
    if (value.empty()) throw usage_error(fmt::format("the value of {} is empty", key), "is a shell variable unset?");
    if (fields.contains(key)) throw usage_error(fmt::format("the key {} is given twice", key));
    fields[key] = value;
  }
  return fields;
}

FlagValue parse_flag_value(const Flag& flag, std::string text, std::string location) {
  Strings items;
  try {
    text = checked_text(flag, std::move(text));
    items = flag.has_items() ? split_list(text) : Strings{text};
  } catch (const Error& error) {
    throw error.at(location);
  }
  return {.flag = &flag, .items = std::move(items), .location = std::move(location)};
}

FlagValue toggle_value(const Flag& flag, bool on, std::string location) {
  return {.flag = &flag, .items = {on ? "true" : "false"}, .location = std::move(location)};
}

void FlagValues::add_all(const FlagValues& later) { values_.insert(values_.end(), later.begin(), later.end()); }

bool FlagValues::remove(const Flag& flag) {
  return std::erase_if(values_, [&](const FlagValue& value) { return value.is(flag); }) > 0;
}

const FlagValue* FlagValues::find(const Flag& flag) const {
  const auto all = find_all(flag);
  return all.empty() ? nullptr : all.back();
}

std::vector<const FlagValue*> FlagValues::find_all(const Flag& flag) const {
  std::vector<const FlagValue*> found;
  for (const auto& value : values_) {
    if (value.is(flag)) found.push_back(&value);
  }
  return found;
}

std::string FlagValues::get(const Flag& flag, std::string_view otherwise) const {
  const auto* value = find(flag);
  return value ? value->text() : std::string(otherwise);
}

bool FlagValues::is_on(const Flag& flag, bool otherwise) const {
  const auto* value = find(flag);
  return value ? value->is_on() : otherwise;
}

Strings FlagValues::items(const Flag& flag) const {
  Strings all;
  for (const auto* value : find_all(flag)) append(all, value->items);
  return all;
}

int parse_count(const std::string& text) { return static_cast<int>(parse_integer(text, 0, INT_MAX)); }

}  // namespace train::cli
