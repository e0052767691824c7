#pragma once

#include <cstddef>

#include "backends/local/state/job_folder.hpp"

// When each replica last wrote something. The log would tell, but only after a search that may cover all of it. So the
// supervisor overwrites a small file in place: a line "version 1", and for each rank a line of fixed length.
namespace train::local {

class LastOutputWriter {
 public:
  explicit LastOutputWriter(const JobFolder& folder);
  // A failed write is no error.
  void note(std::size_t rank, Time time) const;

 private:
  File file_;
};

// Sets the `last_output_time` of the job's replicas. For a job of version 0.1.0, only the end of the log is searched.
void read_last_output(const JobFolder& folder, JobStatus& job);

}  // namespace train::local
