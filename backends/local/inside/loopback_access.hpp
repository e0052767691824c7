#pragma once

#include <memory>
#include <utility>

#include "backends/common/inside/socket_tunnel.hpp"
#include "core/backend/replica_access.hpp"
#include "core/os/sockets.hpp"

namespace train::local {

// For replicas that listen on this machine's own ports.
class LoopbackAccess : public ReplicaAccess {
 public:
  [[nodiscard]] bool shares_our_ports() const override { return true; }

  std::unique_ptr<Tunnel> connect(const ReplicaStatus& replica, int port) override {
    auto socket = connect_to_loopback(port);
    if (!socket.is_open()) throw NothingListens(replica.replica, port);
    return make_socket_tunnel(std::move(socket));
  }
};

}  // namespace train::local
