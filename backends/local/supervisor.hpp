#pragma once

#include <string>
#include <vector>

#include "backends/local/job_folder.hpp"
#include "core/base/text.hpp"

namespace train::local {

struct Launch {
  Strings command;
  StringMap environment;
  bool decides_success = false;
};

struct Supervision {
  Record record;
  // In rank order.
  std::vector<Launch> launches;
  std::string directory;
  int max_restarts = 0;
  std::optional<Seconds> max_run_time;
  Seconds grace_period{};
};

// Starts a process that outlives this one. It moves `draft` to `folder` and runs the job to its end.
// False if `folder` was taken.
bool start_supervisor(const JobFolder& draft, const JobFolder& folder, const Supervision& job);

// Asks the supervisor to stop the job. Does nothing if it has ended.
void request_stop(const JobFolder& folder, const std::string& failure);

}  // namespace train::local
