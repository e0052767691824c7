#include "core/storage/store_request.hpp"

#include <algorithm>

namespace train {

bool StoreRequest::accepts(const Response& response) const {
  return response.ok() || std::ranges::find(allowed_statuses, response.status) != allowed_statuses.end();
}

const char* StoreRequest::verb() const { return method == "GET" || method == "HEAD" ? "read" : "write"; }

std::uint64_t content_length(const Response& response) {
  return static_cast<std::uint64_t>(to_integer(lookup(response.headers, "content-length")).value_or(0));
}

}  // namespace train
