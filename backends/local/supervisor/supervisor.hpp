#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backends/local/state/job_folder.hpp"
#include "backends/local/transfers/job_helpers.hpp"
#include "backends/local/transfers/transfers.hpp"
#include "core/base/clock.hpp"
#include "core/base/text.hpp"

// The supervisor does for a local job what a cluster would: it starts the replicas, logs their output, restarts or
// stops them, and records the result.
namespace train::local {

// What the replicas of a role have in common. A copy for each of 256 could fill the memory.
struct RoleLaunch {
  // The launcher's last options, and then the program.
  Strings arguments;
  StringMap environment;
};

// How one replica is started.
struct ReplicaLaunch {
  // The words before the role's arguments: what starts its container, and the launcher.
  Strings launcher;
  std::shared_ptr<const RoleLaunch> role;
  // Whether the job's success waits for this replica.
  bool decides_success = false;

  [[nodiscard]] Strings command() const {
    auto words = launcher;
    append(words, role->arguments);
    return words;
  }
};

// Everything that the supervisor needs to know.
struct SupervisedJob {
  JobRecord record;
  // In rank order, like the record's replicas.
  std::vector<ReplicaLaunch> launches;
  // Where the replicas start.
  Path directory;
  int max_restarts = 0;
  std::optional<Seconds> max_run_time;
  // The time between SIGTERM and SIGKILL.
  Seconds grace_period{};
  Transfers transfers;
};

// Runs the job to its end. It reaps and kills every child of the calling process, so it needs a process of its own.
void supervise(const JobFolder& folder, const SupervisedJob& job, JobHelpers& helpers, const Clock& clock);

// Asks the job's supervisor to stop it: as failed with the reason `failure`, or as cancelled if that is empty.
// Does nothing if the job has ended, or if `folder` now holds another one than `instance`.
void request_stop(const JobFolder& folder, const std::string& instance, const std::string& failure);

}  // namespace train::local
