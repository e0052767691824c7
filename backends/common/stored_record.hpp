#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"
#include "core/backend/status.hpp"

// A job's record as text, for a field of the service's. It is JSON; or, if that does not fit, "gzip:" and the
// JSON compressed, in base64.
namespace train {

// For a service that has nothing but variables to keep it in.
constexpr const char* kRecordVariable = "TRAIN_RECORD";

// What the field can hold.
struct RecordField {
  std::size_t max_bytes = 0;
  // Each key then gets a line, which is easier to read in a dry run.
  bool holds_lines = false;
  // Characters that the service may not keep as they are.
  std::string_view unsafe_characters;
};

// A record that does not fit loses parts, which is noted. "" for a null record, and if nothing fits.
std::string encode_stored_record(Value record, const RecordField& field, Notices& notices);

// Null for "", and for text that is damaged.
Value decode_stored_record(std::string_view text);
// Sets the record of `status`, and the job dir that it names.
void set_stored_record(JobStatus& status, std::string_view text);
// "" for a path of this machine, which no job on a service can have had as its job dir.
std::string job_dir_in_store(const std::string& recorded);
// Leaves of each record only what JobService::list gives.
std::vector<JobStatus> with_brief_records(std::vector<JobStatus> jobs);

}  // namespace train
