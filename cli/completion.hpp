#pragma once

#include "cli/commands/common/command.hpp"

namespace train::cli {

// `train completion`. Unlike the other commands, it needs the parser and the whole grammar.
Command completion_command();

}  // namespace train::cli
