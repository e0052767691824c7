#pragma once

#include <atomic>
#include <future>
#include <memory>
#include <string>

#include "core/http/message.hpp"

// Only core/http includes this.
namespace train {

class Transfer;

// A connection for a later upgrade, which another thread makes meanwhile. Destroying it gives that up.
class EarlyConnection {
 public:
  explicit EarlyConnection(const Request& request);
  EarlyConnection(const EarlyConnection&) = delete;
  EarlyConnection& operator=(const EarlyConnection&) = delete;
  ~EarlyConnection();

  // Waits for it. Null if it has failed, or leads to another server than `request` does. Call it once.
  std::unique_ptr<Transfer> take(const Request& request);

 private:
  std::string origin_;
  std::unique_ptr<Transfer> transfer_;
  std::atomic<bool> is_abandoned_ = false;
  std::future<bool> has_connected_;
};

// Sends a request that has `on_upgrade`, over a connection of its own. `early` may be null.
Response send_upgrade_request(const Request& request, EarlyConnection* early);

}  // namespace train
