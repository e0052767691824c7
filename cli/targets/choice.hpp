#pragma once

#include <string>

#include "cli/targets/targets.hpp"

namespace train::cli {

// Where a command goes.
struct Destination {
  Target target;
  // Empty if nothing names one.
  std::string backend;
};

// From --target and --backend, TRAIN_TARGET and TRAIN_BACKEND, and the default target. A flag beats a variable, and a
// variable beats the default.
Destination choose_destination(const FlagValues& command_line, const FlagTable& table);

}  // namespace train::cli
