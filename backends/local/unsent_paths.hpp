#pragma once

#include "core/backend/job.hpp"
#include "core/backend/status.hpp"
#include "core/base/reporter.hpp"

// A job that sends code runs in a copy of it, so its relative paths do not lead where they would in a terminal.
namespace train::local {

// Warns about arguments that are relative paths to files of this machine which that copy lacks. It reads the file
// system.
void warn_of_unsent_paths(const Job& job, bool uses_containers, Notices& notices);

// Says in one line where the first relative output path leads, if the job has one.
void announce_relative_output(const Job& job, const JobStatus& status, Reporter& reporter);

}  // namespace train::local
