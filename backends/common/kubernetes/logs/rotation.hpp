#pragma once

#include <optional>
#include <string>

#include "backends/common/kubernetes/logs/container_log.hpp"
#include "backends/common/kubernetes/logs/log_cursor.hpp"

// A kubelet renames the log of a running container once it has reached 10 MiB, and from then on serves only the new
// file. Nothing in the API says that it has. https://kubernetes.io/docs/concepts/cluster-administration/logging/
namespace train::k8s {

// How often a kubelet looks for logs to rotate, and so the least time that a whole file covers.
constexpr Seconds kRotationInterval{10};
// A log of which less than this has been read did not fill a file.
constexpr std::uint64_t kLeastRotatedBytes = 8 * kMiB;

// Warns of the lines after `last_read`, up to `next_read` or else to the end of the log.
void report_rotation(Reporter& reporter, const std::string& replica, Time last_read, std::optional<Time> next_read);

// What is known about the start of a log.
struct LogStart {
  // Of the first line that the node serves. Nothing if it serves none.
  std::optional<Time> first_time;
  // For how long before that line a stream was open, which would have brought any other.
  Milliseconds watched{0};
  // Requests for the log failed before that line.
  bool had_failures = false;
};

// Reports a rotation before the first line that was read. Without a start line, that can only be suspected.
void check_log_start(const ContainerLog& log, const LogCursor& cursor, const LogStart& start, const Clock& clock,
                     Reporter& reporter);

}  // namespace train::k8s
