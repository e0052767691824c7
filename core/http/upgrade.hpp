#pragma once

#include "core/http/message.hpp"

namespace train {

// Sends a request that has `on_upgrade`, over a connection of its own. Only core/http includes this.
Response send_upgrade_request(const Request& request);

}  // namespace train
