#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/flags/flag.hpp"
#include "core/base/error.hpp"

namespace train::cli {

// One occurrence of a flag, on the command line or in a file.
struct FlagValue {
  const Flag* flag = nullptr;
  // The items of a list or record. Other flags have one, which is "true" or "false" for a toggle.
  Strings items;
  // For errors: the flag as it was typed, or the file and line.
  std::string location;
  // Set if a project's .train.yaml gave the value: the folder in which its paths must stay.
  std::string project_root;

  [[nodiscard]] bool is_from_project() const { return !project_root.empty(); }
  [[nodiscard]] bool is(const Flag& other) const { return flag->name == other.name; }
  [[nodiscard]] const std::string& text() const { return items.at(0); }
  [[nodiscard]] bool is_on() const { return text() == "true"; }
  // The KEY=VALUE items of a record. Throws for a key that is unknown, empty or repeated.
  [[nodiscard]] StringMap record(const Strings& known_keys) const;
};

// Checks `text` against the flag's declaration, and splits it into items.
FlagValue parse_flag_value(const Flag& flag, std::string text, std::string location);
FlagValue toggle_value(const Flag& flag, bool on, std::string location);

// Flags in the order in which they were given. Unless a flag repeats, its last value counts.
class FlagValues {
 public:
  void add(FlagValue value) { values_.push_back(std::move(value)); }
  void add_all(const FlagValues& later);
  // Returns whether the flag was there.
  bool remove(const Flag& flag);

  [[nodiscard]] auto begin() const { return values_.begin(); }
  [[nodiscard]] auto end() const { return values_.end(); }
  [[nodiscard]] auto begin() { return values_.begin(); }
  [[nodiscard]] auto end() { return values_.end(); }
  [[nodiscard]] std::size_t size() const { return values_.size(); }

  // The last value, or null.
  [[nodiscard]] const FlagValue* find(const Flag& flag) const;
  [[nodiscard]] std::vector<const FlagValue*> find_all(const Flag& flag) const;
  [[nodiscard]] bool has(const Flag& flag) const { return find(flag) != nullptr; }
  [[nodiscard]] std::string get(const Flag& flag, std::string_view otherwise = {}) const;
  [[nodiscard]] bool is_on(const Flag& flag, bool otherwise = false) const;
  // The items of every occurrence.
  [[nodiscard]] Strings items(const Flag& flag) const;

  // Nothing if the flag is not given. An error from `parse` is prefixed with the value's location.
  template <typename Parse>
  auto parsed(const Flag& flag, Parse parse) const -> std::optional<decltype(parse(std::string()))> {
    const auto* value = find(flag);
    if (!value) return std::nullopt;
    try {
      return parse(value->text());
    } catch (const Error& error) {
      throw error.at(value->location);
    }
  }

 private:
  std::vector<FlagValue> values_;
};

// A whole number from 0 up, for FlagValues::parsed.
int parse_count(const std::string& text);

}  // namespace train::cli
