#include "cli/flags/flags_file.hpp"

#include "cli/flags/common_flags.hpp"
#include "cli/flags/splitting.hpp"
#include "cli/flags/typos.hpp"
#include "core/base/units.hpp"
#include "core/document/document.hpp"

namespace train::cli {
namespace {

using Shape = Setting::Shape;

// {a: 1, b: 2} gives a=1 and b=2.
Strings assignments_in(const Field& map) {
  Strings items;
  for (const auto& member : map.members()) {
    const auto value = member.value().is_null() ? "" : member.text();
    items.push_back(member.key() + "=" + value);
  }
  return items;
}

FlagValue read_one_value(const FlagTable::Match& match, const Field& field) {
  const auto& flag = *match.flag;
  const auto& value = field.value();
  if (flag.shape == Shape::toggle) {
    const bool said_yes = value.is_null() || field.boolean();
    return toggle_value(flag, said_yes != match.negated, field.location());
  }
  if (flag.shape == Shape::optional_text && (value.is_null() || value.is_true())) {
    return parse_flag_value(flag, flag.choices.at(0), field.location());
  }
  if (flag.has_items() && value.is_list()) return {.flag = &flag, .items = field.texts(), .location = field.location()};
  if (flag.has_items() && value.is_map()) {
    return {.flag = &flag, .items = assignments_in(field), .location = field.location()};
  }
  return parse_flag_value(flag, field.text(), field.location());
}

FlagTable::Match find_entry_flag(const Field& entry, const FlagTable& table) {
  try {
    refuse_pasted_dash(entry.key());
    const auto name = entry.key().starts_with("--") ? entry.key().substr(2) : entry.key();
    const auto match = table.find(name);
    if (!match.flag) throw unknown_flag(name, table.all(), "see `train submit --help-all`");
    return match;
  } catch (const Error& error) {
    throw error.at(entry.location());
  }
}

// The flags so far, with those of flags files in the files' place.
struct Expansion {
  FlagValues values;
  std::size_t items = 0;
  std::size_t bytes = 0;

  void add(const FlagValue& value) {
    constexpr std::size_t kMaxItems = 500'000;
    constexpr std::size_t kMaxBytes = 16 * kMiB;
    items += value.items.size();
    for (const auto& item : value.items) bytes += item.size();
    if (items > kMaxItems || bytes > kMaxBytes) {
      throw usage_error("the flags files hold more than the limit of 500000 values or 16 MiB").at(value.location);
    }
    values.add(value);
  }
};

void add_expanded(Expansion& expanded, const FlagValue& value, const FlagTable& table, int depth) {
  if (!value.is(kFlagsFile)) {
    expanded.add(value);
    return;
  }
  // A file may include itself, and a few small ones can multiply into billions of flags.
  constexpr int kMaxDepth = 4;
  constexpr std::size_t kMaxValues = 100'000;
  if (depth > kMaxDepth || expanded.values.size() > kMaxValues) {
    throw usage_error("flags files include each other too deeply").at(value.location);
  }

  const auto& path = value.text();
  const auto document = read_document(path);
  // gcloud also takes a list of maps, which lets a flag appear more than once.
  for (const auto& map : Field(document, path).items()) {
    for (const auto& entry : map.members()) {
      if (entry.key().starts_with("x-")) continue;  // a place for YAML anchors
      for (const auto& inner : read_flag_entry(entry, table)) add_expanded(expanded, inner, table, depth + 1);
    }
  }
}

// For every shape but a list, whose items are merged across occurrences.
Value write_one_value(const FlagValue& value) {
  if (value.flag->shape == Shape::toggle) return value.is_on();
  if (value.flag->shape != Shape::record) return value.text();

  Value record = Map();
  for (const auto& item : value.items) {
    const auto [key, text] = split_assignment(item);
    record.set(key, text);
  }
  return record;
}

}  // namespace

FlagValues read_flag_entry(const Field& entry, const FlagTable& table) {
  const auto match = find_entry_flag(entry, table);
  const auto& flag = *match.flag;

  FlagValues values;
  if (!flag.repeats || flag.shape == Shape::list) {
    values.add(read_one_value(match, entry));
    return values;
  }
  for (const auto& item : entry.items()) {
    if (flag.shape == Shape::text && item.value().is_map()) {
      // `env: {A: 1, B: 2}` is --env A=1 --env B=2.
      for (const auto& text : assignments_in(item)) values.add(parse_flag_value(flag, text, item.location()));
    } else {
      values.add(read_one_value(match, item));
    }
  }
  return values;
}

FlagValues expand_flags_files(const FlagValues& values, const FlagTable& table) {
  Expansion expanded;
  for (const auto& value : values) add_expanded(expanded, value, table, 0);
  return std::move(expanded.values);
}

Value write_flag_entries(const FlagValues& values) {
  Value entries = Map();
  for (const auto& value : values) {
    const auto& flag = *value.flag;
    auto& entry = entries.slot(flag.name);
    if (flag.shape == Shape::list) {
      if (!flag.repeats || entry.is_null()) entry = List();
      for (const auto& item : value.items) entry.push(item);
    } else if (flag.repeats) {
      entry.push(write_one_value(value));
    } else {
      entry = write_one_value(value);
    }
  }
  return entries;
}

}  // namespace train::cli
