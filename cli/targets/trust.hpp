#pragma once

#include <string>

#include "cli/flags/flag_value.hpp"

// What a project's .train.yaml may not do. It arrives with a cloned repository, so its author may be a stranger.
namespace train::cli {

// Throws for a flag that only the user may set, and for any of the value's local `paths` that leads out of `root`.
void check_project_value(const FlagValue& value, const Strings& paths, const std::string& root);

// Throws for a URI that the layer's own --map turns into a path outside `root`.
void check_project_uris(const FlagValues& layer, const std::string& root);

}  // namespace train::cli
