#pragma once

#include <string>

#include "core/backend/job_service.hpp"
#include "core/code/rewrite_file.hpp"

// The code of an earlier job, for a new one. No path in a record is ever opened on this machine.
namespace train {

struct RecordedCode {
  // Nothing for a job that sent no files.
  std::optional<Archive> archive;
  // The record's `code`.
  Value facts;
  // Whether the record had no room for what gives each --file its own paths back.
  bool lacks_originals = false;
};

// Throws unless `job` has a record from which it can be repeated.
void require_whole_record(const JobStatus& job);

// Throws if the code is gone, or is not what the record says.
RecordedCode fetch_recorded_code(JobService& service, const JobStatus& job);

// Sets the bundle and the archive of `job`, whose spec with its packages mapped is `spec`. The archive stays as it is,
// unless `map_paths` changes a --file in another way than it was changed for the earlier job.
void restore_code(Job& job, const JobSpec& spec, const RecordedCode& code, const TextRewriter& map_paths,
                  Notices& notices);

}  // namespace train
