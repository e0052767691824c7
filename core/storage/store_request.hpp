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

// The statuses with which a store refuses to read `version` of a file, because that is gone. None for no version.
std::vector<int> statuses_of_a_changed_file(const std::string& version);
// Throws unless `response` holds a part of that version, which it names in `header`. Not every service heeds If-Match.
void check_version(const Response& response, const std::string& header, const std::string& version,
                   const std::string& name);

// 0 if the reply does not say.
std::uint64_t content_length(const Response& response);

}  // namespace train
