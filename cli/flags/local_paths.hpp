#pragma once

#include <string>

#include "cli/flags/flag_value.hpp"

// The paths of this machine within flags' values.
namespace train::cli {

// The path or URI in one item of a value of `flag`, or "" if it holds none.
std::string location_in(const Flag& flag, const std::string& item);

// Replaces a leading ~/, which the shell leaves alone in --flag=~/path.
void expand_home(FlagValue& value);

// Does the same, and makes the paths absolute, starting from `folder`. Returns them.
Strings make_paths_absolute(FlagValue& value, const std::string& folder);

// For Flag::path: finds the value of a record's item that has this `key`.
std::optional<Span> find_record_value(const std::string& item, std::string_view key);

}  // namespace train::cli
