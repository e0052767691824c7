#pragma once

#include <string>

#include "backends/local/state/job_folder.hpp"
#include "core/backend/job.hpp"

// The record of what was submitted. It is in record.json rather than in job.json, which is polled and rewritten.
namespace train::local {

// Whether each replica starts in a folder of its own, into which the launcher puts the code and the packages.
bool runs_in_copy(const Job& job);

// Sets the record and the job dir of a new job. `directory` is where its replicas start if it has no code.
void describe_submission(JobStatus& status, const Job& job, const JobFolder& folder, const Path& directory);

void write_submission(const JobFolder& folder, const Value& record);

// Reads a job's record once, however often its status is asked for.
class SubmissionReader {
 public:
  // `job` has been read from its folder.
  void add_to(JobStatus& job);

 private:
  std::string instance_;
  Value record_;
};

}  // namespace train::local
