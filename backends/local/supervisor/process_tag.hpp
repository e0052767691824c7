#pragma once

#include <cstdint>
#include <string>

#include "backends/local/state/job_folder.hpp"
#include "core/base/clock.hpp"

// Finds a job's processes when neither its supervisor nor its guardian is left to know them.
//
// Each carries the job's tag as its soft limit on file locks (RLIMIT_LOCKS), which Linux has not enforced since 2.4.25.
// Every descendant inherits that, whereas programs routinely leave their process group and session, close their
// descriptors, and clear or overwrite their environment. Outside Linux these functions do nothing.
namespace train::local {

using ProcessTag = std::uint64_t;

// A copy of the folder has another tag, so that looking at it does not kill the original job.
ProcessTag process_tag(const JobFolder& folder, const std::string& instance);

// For a child process, between fork and exec.
void tag_this_process(ProcessTag tag);

// Sends SIGKILL to every other process that has the tag, and waits for their end. False if one takes too long.
bool kill_tagged_processes(ProcessTag tag, Clock& clock);

}  // namespace train::local
