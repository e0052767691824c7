#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/backend/identity.hpp"
#include "core/base/time.hpp"
#include "core/document/value.hpp"
#include "core/spec/replicas.hpp"

namespace train {

// The order means nothing: use is_waiting, is_active and has_ended.
enum class State : std::uint8_t { queued, preparing, running, succeeded, failed, cancelling, cancelled };

const std::string& name_of(State state);
State parse_state(std::string_view name);
// Queued or preparing.
bool is_waiting(State state);
// Waiting or running: nothing has ended it, or asked it to end.
bool is_active(State state);
// Succeeded, failed or cancelled. A job that is cancelling has not ended yet.
bool has_ended(State state);

struct ReplicaStatus {
  Replica replica;
  State state = State::queued;
  // Nothing until it exits by itself.
  std::optional<int> exit_code;
  std::optional<Time> end_time;
  // Says more than the exit code can, as in "ran out of memory".
  std::string failure;
  // The service's own name for the replica, and the machine that it runs on. Empty where they are not known.
  std::string native_id;
  std::string node;
  // Set by JobService::find_last_output.
  std::optional<Time> last_output_time;
};

struct SearchStatus;

struct JobStatus {
  std::string name;
  // The service's own name or ID for the job.
  std::string native_id;
  // Tells this job from an earlier or later one of the same name.
  std::string instance;
  Identity identity;
  StringMap labels;

  State state = State::queued;
  // Why it waits or failed, and what the user can do about that.
  std::string reason;
  std::string advice;
  // It is waiting for something that will not happen without a fix, such as an image that does not exist.
  bool stuck = false;

  std::optional<Time> create_time;
  std::optional<Time> start_time;
  std::optional<Time> end_time;
  std::vector<ReplicaStatus> replicas;
  // A web page or folder that holds more about the job.
  std::string link;
  // How often a replica, or the whole job, has been started again.
  int restarts = 0;

  // What was submitted, and by whom; see record.hpp. Null for a job that has none.
  Value record;
  // The job dir as this machine reaches it: a URI, or the absolute path of a local folder. Empty if it has none.
  std::string job_dir;
  // Null unless the job is a search; see trial.hpp.
  std::shared_ptr<const SearchStatus> search;
};

// The replica that most likely brought the others down. Null if none failed.
const ReplicaStatus* first_failure(const JobStatus& status);
// "worker-1 exited with code 7", and what else failed. Empty if no replica did.
std::string describe_failure(const JobStatus& status);
// Marks the replicas that an ended job left unfinished as stopped.
void stop_unfinished_replicas(JobStatus& status);
// Whether the job was submitted with --keep-logs, and has a job dir that can be reached.
bool has_kept_logs(const JobStatus& job);

// What --format prints. Scripts read these fields, so they do not change.
Value status_record(const JobStatus& status, std::string_view backend);
// A time as such records have it.
Value time_or_null(const std::optional<Time>& time);

}  // namespace train
