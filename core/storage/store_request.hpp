#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/text.hpp"
#include "core/http/message.hpp"

namespace train {

// A request about one path in a bucket, container or share.
struct StoreRequest {
  std::string method = "GET";
  // Not encoded. Empty for the bucket itself.
  std::string path;
  StringMap query;
  StringMap headers;
  // Must outlive the request.
  std::string_view body;
  // The failures that the caller handles. Any other is thrown.
  std::vector<int> allowed_statuses;

  [[nodiscard]] bool accepts(const Response& response) const;
  // "read" or "write", for an error message.
  [[nodiscard]] const char* verb() const;
};

// 0 if the reply does not say.
std::uint64_t content_length(const Response& response);

}  // namespace train
