#pragma once

#include <optional>

#include "core/backend/status.hpp"
#include "core/document/value.hpp"

// The content of a job's job.json. Jobs outlive the train that started them, so version 1 does not change.
namespace train::local {

constexpr int kRecordVersion = 1;

struct JobRecord {
  JobStatus status;
  // How long the job is kept after its end. Nothing: until it is deleted.
  std::optional<Seconds> ttl;
};

Value encode_record(const JobRecord& record);
// `stored` must be of kRecordVersion.
JobRecord decode_record(const Value& stored);

}  // namespace train::local
