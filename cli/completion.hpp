#pragma once

#include "cli/output/terminal.hpp"
#include "core/base/text.hpp"

namespace train::cli {

// What the last of `words` may become: a command, a flag, a flag's value, a target or a job. None stands for a file.
Strings complete(Strings words, Terminal& terminal);

}  // namespace train::cli
