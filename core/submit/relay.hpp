#pragma once

#include <atomic>
#include <functional>

#include "core/backend/replica_access.hpp"
#include "core/base/clock.hpp"
#include "core/os/files.hpp"

namespace train {

// Copies bytes both ways between a client's socket and a tunnel, no faster than each side takes them, until either has
// gone or `is_stopping` is set. Calls `on_answer` at the first bytes from the tunnel. Throws only what the tunnel
// throws.
void relay(const File& client, Tunnel& tunnel, const Clock& clock, const std::atomic<bool>& is_stopping,
           const std::function<void()>& on_answer);

}  // namespace train
