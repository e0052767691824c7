#pragma once

#include <optional>
#include <string>

#include "core/backend/status.hpp"
#include "core/document/value.hpp"

// The content of a job's job.json. Jobs outlive the train that started them, so version 1 only gains optional keys.
namespace train::local {

constexpr int kRecordVersion = 1;

// How a job ends.
struct Outcome {
  State state = State::failed;
  std::string reason;
};

struct JobRecord {
  JobStatus status;
  // How long the job is kept after its end. Nothing: until it is deleted.
  std::optional<Seconds> ttl;
  // Set while the result is final, but replicas are still being stopped. It stands if the supervisor is killed then.
  std::optional<Outcome> outcome;
  // The path of the Docker or Podman that runs its replicas. Empty without --container.
  std::string container_engine;
  // Not stored: the supervisor has died without recording the job's end, so processes may be left.
  bool is_abandoned = false;
};

Value encode_record(const JobRecord& record);
// `stored` must be of kRecordVersion.
JobRecord decode_record(const Value& stored);

}  // namespace train::local
