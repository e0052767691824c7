#pragma once

#include <memory>

#include "core/backend/logs.hpp"
#include "core/http/client.hpp"

namespace train::azure {

struct LogFile {
  std::string name;
  std::string replica;
  // Signed, and so read with no token.
  std::string url;
};

// Follows files that grow. `list` gives those that there are by now.
std::unique_ptr<LogReader> read_log_files(HttpClient& http, const LogQuery& query,
                                          std::function<std::vector<LogFile>()> list);

}  // namespace train::azure
