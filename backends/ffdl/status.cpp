#include "backends/ffdl/status.hpp"

#include "backends/common/job_metadata.hpp"
#include "backends/common/replica_states.hpp"
#include "backends/common/stored_record.hpp"

namespace train::ffdl {
namespace {

// QUEUED, NOT_STARTED and PENDING count as queued, as does any status that is not known.
State state_of(const std::string& status) {
  if (status == "DEPLOY" || status == "DOWNLOADING") return State::preparing;
  if (status == "PROCESSING" || status == "STORING") return State::running;
  if (status == "COMPLETED") return State::succeeded;
  if (status == "FAILED") return State::failed;
  if (status == "HALTED") return State::cancelled;
  return State::queued;
}

std::string failure_reason(const Value& status) {
  static const StringMap kCauses{
      {"C101", "the manifest is invalid"},          {"C102", "the zip is invalid"},
      {"C103", "the storage keys are invalid"},     {"C104", "the size is not allowed"},
      {"S100", "the cluster has no free capacity"}, {"S103", "the image cannot be pulled"},
  };
  const auto& code = status["error_code"].text();
  const auto& message = status["status_message"].text();

  if (code.empty()) return trim(message);
  // With this code, the message is the command's exit code.
  if (code == "C201") return trim("a learner exited with code " + message);
  const auto& cause = kCauses.contains(code) ? kCauses.at(code) : code;
  return trim(cause + ": " + message);
}

}  // namespace

std::optional<JobStatus> read_status(const Value& model) {
  auto job = status_from_metadata(model["description"].text());
  if (!job) return std::nullopt;

  const auto& status = model["training"]["training_status"];
  job->native_id = model["model_id"].text();
  job->instance = job->native_id;
  job->state = state_of(status["status"].text());
  if (job->state == State::failed) job->reason = failure_reason(status);
  if (job->state == State::cancelled) job->advice = "a halt does not stop the pods; `train delete` does";

  job->create_time = read_time(status["submitted"]);
  // FfDL keeps no start time.
  if (!is_waiting(job->state)) job->start_time = job->create_time;
  if (has_ended(job->state)) job->end_time = read_time(status["completed"]);
  infer_replica_states(*job);
  set_stored_record(*job, metadata_value(model["description"].text(), kRecordKey));
  return job;
}

std::optional<Time> read_time(const Value& milliseconds) {
  // In the year 2255. Much later, a Time's nanoseconds would overflow.
  constexpr std::int64_t kLatest = 9'000'000'000'000;
  const auto count = milliseconds.integer();
  if (count <= 0 || count >= kLatest) return std::nullopt;
  return Time(Milliseconds(count));
}

}  // namespace train::ffdl
