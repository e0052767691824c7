#pragma once

#include "core/document/value.hpp"

namespace train::cli {

// Sets the entry at `keys` in the lines of a YAML file, or removes it if `value` is null. All other lines stay as they
// are, comments included, which no YAML library of ours can do.
// It understands only block maps. Parse the result to see whether the edit took effect.
void edit_yaml_lines(Strings& lines, Strings keys, Value value);

}  // namespace train::cli
