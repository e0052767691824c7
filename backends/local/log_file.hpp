#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/backend/logs.hpp"
#include "core/os/paths.hpp"

// A job's log holds the output of all its replicas, one entry to a line: "TIME REPLICA TEXT", with an RFC 3339 time.
namespace train::local {

// With its newline.
std::string log_entry(Time time, std::string_view replica, std::string_view text);

// Reads from the start, and keeps up with a file that is still growing.
std::unique_ptr<LogReader> open_log_file(const Path& path);

}  // namespace train::local
