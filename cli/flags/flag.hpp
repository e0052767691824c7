#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/backend/capabilities.hpp"
#include "core/backend/setting.hpp"

namespace train::cli {

struct FlagValue;

// A heading in the help.
struct Group {
  // Headings are printed in ascending order.
  int order = 0;
  std::string_view title;

  bool operator==(const Group&) const = default;
};

// A part of a flag's value.
struct Span {
  std::size_t start = 0;
  std::size_t size = 0;
};

// A flag's one declaration. Its parsing, its key in a target, its help and its completion all follow from it.
// It is written as a chain: list_flag(kLogsGroup, "replica", "NAME,...", "Only these replicas").repeating()
struct Flag : Setting {
  enum class Visibility : std::uint8_t {
    // Also in the short help of `submit`, which takes too many flags to list them all.
    everyday,
    normal,
    // Only in --help-all and the reference.
    rare,
  };
  // Finds the path in one item of a value that holds more than a path. Nothing if that item has none.
  using PathFinder = std::optional<Span> (*)(const std::string& item);
  // Names what a cloned repository's target may not do with this value, or returns "" if it may have it.
  using ProjectVeto = std::string (*)(const FlagValue& value);

  Group group;
  Visibility visibility = Visibility::normal;
  // `--help --backend NAME` lists it if that backend supports this.
  std::optional<Feature> feature;
  PathFinder find_path = nullptr;
  bool path_may_be_uri = false;
  ProjectVeto project_veto = nullptr;
  // The value is the user's own text, which may end in any character.
  bool is_free_text = false;
  // Repeating it continues one value, so `train target add` replaces what is stored rather than adding to it.
  bool is_one_value_in_parts = false;
  bool fits_in_target = true;

  Flag&& everyday() &&;
  Flag&& rare() &&;
  Flag&& for_backends_with(Feature needed) &&;
  Flag&& abbreviated(char letter) &&;
  Flag&& one_of(Strings allowed) &&;
  Flag&& repeating() &&;
  Flag&& repeating_as_one_value() &&;
  Flag&& allowing_empty() &&;
  Flag&& free_text() &&;
  // A path on this machine. Without `finder` it is the whole value.
  Flag&& path(PathFinder finder = nullptr) &&;
  Flag&& path_or_uri(PathFinder finder = nullptr) &&;
  // A cloned repository's target may not set it.
  Flag&& user_only() &&;
  Flag&& vetoed_in_projects(ProjectVeto veto) &&;
  Flag&& command_line_only() &&;
  // A later command needs it too, to find the job again.
  Flag&& locating() &&;

  // Whether the next word on the command line is its value.
  [[nodiscard]] bool needs_value() const { return shape != Shape::toggle && shape != Shape::optional_text; }
  [[nodiscard]] bool has_items() const { return shape == Shape::list || shape == Shape::record; }
  // "--name".
  [[nodiscard]] std::string spelling() const;
};

// One for each of Setting::Shape.
Flag toggle_flag(Group group, std::string_view name, std::string_view help);
Flag text_flag(Group group, std::string_view name, std::string_view placeholder, std::string_view help);
Flag optional_text_flag(Group group, std::string_view name, std::string_view placeholder, std::string_view help);
Flag list_flag(Group group, std::string_view name, std::string_view placeholder, std::string_view help);
Flag record_flag(Group group, std::string_view name, std::string_view placeholder, std::string_view help);
// The flag for a setting that a backend declares.
Flag setting_flag(Group group, const Setting& setting);

using FlagList = std::vector<const Flag*>;

FlagList concatenate(std::initializer_list<FlagList> lists);
bool includes(const FlagList& flags, const Flag& flag);

}  // namespace train::cli
