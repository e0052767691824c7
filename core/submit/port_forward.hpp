#pragma once

#include <string_view>
#include <vector>

#include "core/backend/context.hpp"
#include "core/backend/job_service.hpp"
#include "core/backend/replica_access.hpp"
#include "core/os/sockets.hpp"

namespace train {

struct PortPair {
  // Zero for any free one.
  int local = 0;
  int remote = 0;

  bool operator==(const PortPair&) const = default;
};

// "6006", "8080:6006", or for any free local port "0:6006" or ":6006".
PortPair parse_port_pair(std::string_view text);

struct ForwardedPort {
  Listener listener;
  int remote = 0;
};

// Throws if the local port is in use.
ForwardedPort open_port(const PortPair& pair);

// Passes each connection to one of `ports` on to `replica`, also after that has been restarted.
// Returns the job once it has ended, or nothing if it was deleted.
std::optional<JobStatus> forward_ports(JobService& service, ReplicaAccess& access, const JobStatus& job,
                                       const ReplicaStatus& replica, const std::vector<ForwardedPort>& ports,
                                       Context& context);

}  // namespace train
