#pragma once

#include "cli/commands/common/command.hpp"

namespace train::cli {

std::string_view version();
std::string overview();
std::string help_for(const Command& command);

// "--gpu [TYPE:]N".
std::string synopsis_of(const Setting& setting);
// Its help, with the choices and the backends that take it.
std::string description_of(const Flag& flag);

}  // namespace train::cli
