#pragma once

#include <optional>
#include <string>

#include "core/backend/status.hpp"
#include "core/base/reporter.hpp"
#include "core/spec/job_spec.hpp"

// job://NAME/PATH, which is PATH in that job's job dir.
namespace train {

struct JobUri {
  std::string job;
  // With no slash at either end.
  std::string path;
  bool ends_in_slash = false;
};

// Nothing for any other location. Throws if it has no name, or its path has "..".
std::optional<JobUri> parse_job_uri(const std::string& text);

// Where that is, as `cp` and `ls` take it. Throws if the job has no job dir that this machine can reach.
std::string locate_in_job_dir(const JobUri& uri, const JobStatus& job);

// Only `cp` and `ls` look a job up. This refuses a job:// that a job would have to open, and warns of one in its text.
void check_for_job_uris(const JobSpec& spec, Notices& notices);

}  // namespace train
