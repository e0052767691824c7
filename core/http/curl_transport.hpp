#pragma once

#include <memory>

#include "core/http/transport.hpp"

namespace train {

// The real network. It keeps connections open between requests, and never follows a redirect.
std::unique_ptr<Transport> make_curl_transport();

}  // namespace train
