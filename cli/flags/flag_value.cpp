#include "cli/flags/flag_value.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/flags/flag.hpp"
#include "cli/flags/common_flags.hpp"
#include "core/document/document.hpp"

namespace train::cli {
namespace {

using Shape = Setting::Shape;

struct Spelling {
  const Setting* setting = nullptr;
  bool negated = false;
};

Spelling find_setting(const std::string& name, const std::string& other_hint) {
  if (const auto* flag = find_flag(name)) return {&flag->setting};
  const auto* toggle = name.starts_with("no-") ? find_flag(name.substr(3)) : nullptr;
  if (toggle && toggle->setting.shape == Shape::toggle) return {&toggle->setting, true};
  Strings names;
  for (const auto& flag : flags()) names.emplace_back(flag.setting.name);
  const auto close = nearest(replace_all(name, "_", "-"), names);
  throw usage_error("unknown flag --" + name,
                    close ? fmt::format("did you mean --{}? Otherwise, {}", *close, other_hint) : other_hint);
}

void refuse_long_dash(const std::string& word) {
  const auto start = std::min(word.find_first_not_of('-'), word.size());
  for (const std::string_view dash : {"\u2010", "\u2011", "\u2012", "\u2013", "\u2014", "\u2212"}) {
    if (word.compare(start, dash.size(), dash) != 0) continue;
    throw usage_error(fmt::format("'{}' starts with a long dash, as text pasted from a web page may", word),
                      "type -- in its place");
  }
  if (word.starts_with("\u00a0") || (word.starts_with("--") && contains(split(word, "=")[0], "\u00a0"))) {
    throw usage_error(fmt::format("'{}' holds a no-break space, as text pasted from a web page may", word),
                      "type a plain space");
  }
}

void refuse_curly_quote(const Setting& setting, const std::string& value) {
  for (const std::string quote : {"\u201c", "\u201d", "\u2018", "\u2019"}) {
    // Free text may hold such quotes, but does not open with one.
    if (!value.starts_with(quote) && (setting.shape != Shape::record || !contains(value, "=" + quote))) continue;
    throw usage_error(fmt::format("{} has a curly quote, as text pasted from a web page may", value),
                      "type a straight quote in its place");
  }
}

Use make_use(const Setting& setting, std::string value, std::string place) {
  try {
    if (value.empty() && !setting.may_be_empty) throw usage_error("the value is empty", "is a shell variable unset?");
    refuse_curly_quote(setting, value);
    if (value.ends_with('\r') && !contains({"args", "command", "env", "setup", "shell"}, setting.name))
      throw usage_error("the value ends in a carriage return", "was the script saved with Windows line ends?");
    if (!setting.choices.empty()) value = parse_choice(value, setting.choices);
  } catch (const Error& error) {
    throw error.at(place);
  }
  const bool has_items = setting.shape == Shape::list || setting.shape == Shape::record;
  return {&setting, has_items ? split_list(value) : Strings{value}, std::move(place)};
}

// A flag with no value: a toggle, or the first choice of one whose value is optional.
Use bare_use(const Spelling& flag, std::string place) {
  if (flag.setting->shape == Shape::optional_text) return {flag.setting, {flag.setting->choices[0]}, std::move(place)};
  return {flag.setting, {flag.negated ? "false" : "true"}, std::move(place)};
}

Strings assignments(const Field& map) {
  Strings items;
  for (const auto& member : map.members())
    items.push_back(member.key() + "=" + (member.value().is_null() ? "" : member.text()));
  return items;
}

Use read_use(const Spelling& flag, const Field& field) {
  const auto& setting = *flag.setting;
  const auto& value = field.value();
  const bool bare = value.is_null() || (value.is_true() && setting.shape == Shape::optional_text);
  if (bare && (setting.shape == Shape::toggle || setting.shape == Shape::optional_text))
    return bare_use(flag, field.location());
  if (setting.shape == Shape::toggle) return bare_use({&setting, flag.negated == field.boolean()}, field.location());
  if (setting.shape == Shape::list || setting.shape == Shape::record) {
    if (value.is_list()) return {&setting, field.texts(), field.location()};
    if (value.is_map()) return {&setting, assignments(field), field.location()};
  }
  return make_use(setting, field.text(), field.location());
}

void add_use(Uses& uses, Use use, int depth = 0) {
  if (!use.is(kFlagsFile)) {
    uses.push_back(std::move(use));
    return;
  }
  constexpr std::size_t kMostUses = 100'000;
  if (depth > 4 || uses.size() > kMostUses)
    throw usage_error("flags files include each other too deeply").at(use.place);
  const auto document = read_document(use.text());
  for (const auto& map : Field(document, use.text()).items()) {
    for (const auto& entry : map.members()) {
      if (entry.key().starts_with("x-")) continue;
      for (auto& inner : read_uses(entry)) add_use(uses, std::move(inner), depth + 1);
    }
  }
}

// "-n x" and "-nx" as their long forms.
std::string long_form(const std::string& word) {
  if (word.starts_with("--")) return word;
  for (const auto& flag : flags()) {
    const auto& setting = flag.setting;
    if (setting.short_name != word[1] || find_flag(split(word.substr(1), "=")[0])) continue;
    if (word.size() == 2) return fmt::format("--{}", setting.name);
    if (setting.shape != Shape::toggle)
      return fmt::format("--{}={}", setting.name, word.substr(word[2] == '=' ? 3 : 2));
  }
  throw usage_error("unknown flag " + split(word, "=")[0],
                    "flags start with two dashes, and arguments for your program go after --");
}

}  // namespace

StringMap Use::record(const Strings& known_keys) const {
  StringMap fields;
  for (const auto& item : values) {
    auto [key, value] = split_assignment(item);
    if (!contains(known_keys, key)) throw usage_error(fmt::format("unknown key '{}'", key), suggest(key, known_keys));
    if (value.empty()) throw usage_error(fmt::format("the value of {} is empty", key), "is a shell variable unset?");
    if (!fields.emplace(key, value).second) throw usage_error(fmt::format("the key {} is given twice", key));
  }
  return fields;
}

std::pair<std::string, std::string> split_assignment(const std::string& item) {
  if (auto parts = split_once(item, "=")) return *parts;
  throw usage_error(fmt::format("expected KEY=VALUE, found '{}'", item));
}

std::pair<std::string, std::string> split_mapping(const std::string& text) {
  for (auto at = text.find('='); at != std::string::npos; at = text.find('=', at + 1)) {
    const auto start = split(text.substr(at + 1), "/")[0];
    const bool starts_place = text.size() > at + 1 && (contains({"", ".", "..", "~"}, start) ||
                                                       (start.ends_with(':') && !contains(start, "=")));
    if (starts_place) return {text.substr(0, at), text.substr(at + 1)};
  }
  if (std::ranges::count(text, '=') > 1)
    throw usage_error(fmt::format("cannot tell where TO starts in '{}'", text), "start a relative path with ./");
  return split_assignment(text);
}

std::pair<std::string, std::string> split_file(const std::string& text) {
  const auto at = text.rfind('=', text.find("://"));
  if (at == std::string::npos || (!contains(text, "://") && text[at + 1] != '/')) return {text, ""};
  return {text.substr(0, at), text.substr(at + 1)};
}

Strings split_list(std::string_view text) {
  std::string_view separator = ",";
  if (const auto end = text.find('^', 1); text.starts_with('^') && end != std::string_view::npos && end > 1) {
    separator = text.substr(1, end - 1);
    text.remove_prefix(end + 1);
  }
  auto items = split(text, separator);
  if (items.back().empty()) items.pop_back();
  return items;
}

Uses read_uses(const Field& entry) {
  Spelling flag;
  try {
    refuse_long_dash(entry.key());
    flag = find_setting(entry.key().substr(entry.key().starts_with("--") ? 2 : 0), "see `train submit --help`");
  } catch (const Error& error) {
    throw error.at(entry.location());
  }
  const auto& setting = *flag.setting;
  if (!setting.repeats || setting.shape == Shape::list) return {read_use(flag, entry)};
  Uses uses;
  for (const auto& item : entry.items()) {
    if (setting.shape == Shape::text && item.value().is_map()) {
      for (auto& assignment : assignments(item))
        uses.push_back(make_use(setting, std::move(assignment), item.location()));
    } else {
      uses.push_back(read_use(flag, item));
    }
  }
  return uses;
}

Arguments parse_arguments(const Strings& argv) {
  Arguments parsed;
  for (auto next = argv.begin(); next != argv.end();) {
    const auto& word = *next++;
    if (word == "--") {
      parsed.program_args.emplace(next, argv.end());
      break;
    }
    refuse_long_dash(word);
    if (word.size() < 2 || word[0] != '-') {
      parsed.words.push_back(word);
      continue;
    }
    const auto spelt = long_form(word);
    const auto assignment = split_once(spelt, "=");
    const auto name = assignment ? assignment->first : spelt;
    const auto flag = find_setting(name.substr(2), "see --help; arguments for a job's program go after --");
    const auto& setting = *flag.setting;
    if (assignment && setting.shape == Shape::toggle) {
      throw usage_error(name + " takes no value", fmt::format("write --{0} or --no-{0}", setting.name));
    }
    if (assignment) {
      add_use(parsed.uses, make_use(setting, assignment->second, name));
    } else if (setting.shape == Shape::toggle || setting.shape == Shape::optional_text) {
      parsed.uses.push_back(bare_use(flag, name));
    } else if (next == argv.end() || next->starts_with("--")) {
      throw usage_error(
          name + " needs a value",
          fmt::format("is a shell variable unset? A value that starts with -- is written {}=VALUE", name));
    } else {
      add_use(parsed.uses, make_use(setting, *next++, name));
    }
  }
  return parsed;
}

}  // namespace train::cli
