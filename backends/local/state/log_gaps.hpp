#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "core/backend/logs.hpp"
#include "core/base/reporter.hpp"
#include "core/os/files.hpp"

// What could not be written to a job's log. It is counted in a file of its own, which is allocated beforehand and
// overwritten in place: one line "REPLICA LINES ERRNO" for each replica that has lost any, and then zero bytes.
namespace train::local {

struct LogGap {
  std::int64_t lines = 0;
  // Why the latest of them was lost.
  int error_number = 0;
};

// By replica.
using LogGaps = std::map<std::string, LogGap>;

void create_log_gaps_file(const Path& path, std::size_t replica_count);
void write_log_gaps(const File& file, const LogGaps& gaps);

// Adds to `log` a warning for each replica that `query` selects and that has lost lines: when that is first seen, and
// with the final count at the last read. `reporter` must outlive the result.
std::unique_ptr<LogReader> report_log_gaps(std::unique_ptr<LogReader> log, std::shared_ptr<const File> gaps_file,
                                           LogQuery query, Reporter& reporter);

}  // namespace train::local
