#pragma once

#include <memory>

#include "core/backend/replica_access.hpp"
#include "core/os/files.hpp"

namespace train {

// A tunnel over a connected socket that does not block.
std::unique_ptr<Tunnel> make_socket_tunnel(File socket);

}  // namespace train
