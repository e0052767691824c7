#pragma once

#include <string>

#include "core/base/text.hpp"
#include "unit/simulation/story.hpp"

namespace train::simulation {

struct PrintedLog {
  // Where the lines are, and where the warnings are.
  std::string output;
  std::string errors;
  // Whether --timeout may have ended the reading.
  bool was_cut_short = false;
};

// How the printed log breaks the promise: every line once and in order, or else a gap that is reported with its
// replica.
Strings check_log(const ReplicaStory& replica, const PrintedLog& log);

}  // namespace train::simulation
