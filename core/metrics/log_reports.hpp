#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/metrics/metrics.hpp"

// Metrics travel in a replica's log, so they are kept wherever that is. Besides the program's own name=value text, the
// log has records, which are not shown:
//   \x1dtrain-metrics: hypertune JSON        one line of the hypertune file
//   \x1dtrain-metrics: events BASE64 FOLDER  whole records of an event file
//   JSON                                     the hypertune file itself, where parts/collect.py cannot run
namespace train {

// Where a record starts in a line, which it then ends. What precedes it is the start of one of the program's lines.
std::optional<std::size_t> find_metrics_record(std::string_view line);

void read_log_line(std::string_view line, const std::string& replica, std::optional<Time> time, Metrics& metrics);

}  // namespace train
