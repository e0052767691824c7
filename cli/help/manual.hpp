#pragma once

#include <string>
#include <vector>

#include "cli/commands/common/command.hpp"

// Reference pages, generated from the declarations of the commands, the flags and the backends.
namespace train::cli {

std::string man_page(const std::vector<Command>& commands, const FlagList& flags);

// The manual's docs/reference.md.
std::string markdown_reference(const std::vector<Command>& commands, const FlagList& flags);

}  // namespace train::cli
