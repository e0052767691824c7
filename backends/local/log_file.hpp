#pragma once

#include <memory>
#include <string>

#include "core/backend/logs.hpp"
#include "core/os/files.hpp"

// A job's log holds the output of all its replicas, one entry to a line: "TIME REPLICA TEXT", with an RFC 3339 time.
// A very long line takes several entries, and each but the last has a "+" after its time.
namespace train::local {

// With its newline. `line` must have a time.
std::string log_entry(const LogLine& line);

// Reads from the start, and keeps up with a file that is still growing.
std::unique_ptr<LogReader> read_log_file(std::shared_ptr<const File> file);

}  // namespace train::local
