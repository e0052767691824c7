#include "cli/flags/flag.hpp"

#include <algorithm>
#include <utility>

namespace train::cli {
namespace {

Flag make_flag(Setting::Shape shape, Group group, std::string_view name, std::string_view placeholder,
               std::string_view help) {
  return setting_flag(group, {.name = name, .placeholder = placeholder, .help = help, .shape = shape});
}

}  // namespace

Flag setting_flag(Group group, const Setting& setting) { return {setting, group}; }

Flag toggle_flag(Group group, std::string_view name, std::string_view help) {
  return make_flag(Setting::Shape::toggle, group, name, "", help);
}

Flag text_flag(Group group, std::string_view name, std::string_view placeholder, std::string_view help) {
  return make_flag(Setting::Shape::text, group, name, placeholder, help);
}

Flag optional_text_flag(Group group, std::string_view name, std::string_view placeholder, std::string_view help) {
  return make_flag(Setting::Shape::optional_text, group, name, placeholder, help);
}

Flag list_flag(Group group, std::string_view name, std::string_view placeholder, std::string_view help) {
  return make_flag(Setting::Shape::list, group, name, placeholder, help);
}

Flag record_flag(Group group, std::string_view name, std::string_view placeholder, std::string_view help) {
  return make_flag(Setting::Shape::record, group, name, placeholder, help);
}

Flag&& Flag::everyday() && {
  visibility = Visibility::everyday;
  return std::move(*this);
}

Flag&& Flag::rare() && {
  visibility = Visibility::rare;
  return std::move(*this);
}

Flag&& Flag::for_backends_with(Feature needed) && {
  feature = needed;
  return std::move(*this);
}

Flag&& Flag::abbreviated(char letter) && {
  short_name = letter;
  return std::move(*this);
}

Flag&& Flag::one_of(Strings allowed) && {
  choices = std::move(allowed);
  return std::move(*this);
}

Flag&& Flag::repeating() && {
  repeats = true;
  return std::move(*this);
}

Flag&& Flag::repeating_as_one_value() && {
  is_one_value_in_parts = true;
  return std::move(*this).repeating();
}

Flag&& Flag::allowing_empty() && {
  may_be_empty = true;
  return std::move(*this);
}

Flag&& Flag::free_text() && {
  is_free_text = true;
  return std::move(*this);
}

Flag&& Flag::path(PathFinder finder) && {
  local_path = LocalPath::yes;
  find_path = finder;
  return std::move(*this);
}

Flag&& Flag::path_or_uri(PathFinder finder) && {
  path_may_be_uri = true;
  return std::move(*this).path(finder);
}

Flag&& Flag::user_only() && {
  trust = Trust::user_only;
  return std::move(*this);
}

Flag&& Flag::vetoed_in_projects(ProjectVeto veto) && {
  project_veto = veto;
  return std::move(*this);
}

Flag&& Flag::command_line_only() && {
  fits_in_target = false;
  return std::move(*this);
}

Flag&& Flag::locating() && {
  locates = true;
  return std::move(*this);
}

std::string Flag::spelling() const { return "--" + std::string(name); }

FlagList concatenate(std::initializer_list<FlagList> lists) {
  FlagList all;
  for (const auto& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

bool includes(const FlagList& flags, const Flag& flag) {
  return std::ranges::any_of(flags, [&](const Flag* candidate) { return candidate->name == flag.name; });
}

}  // namespace train::cli
