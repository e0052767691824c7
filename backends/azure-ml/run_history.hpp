#pragma once

#include <string>

#include "backends/common/azure/client.hpp"
#include "core/backend/context.hpp"
#include "core/document/value.hpp"

namespace train::azure_ml {

// Resource Manager has no start or end times, failure reasons or logs. This second service does.
// It has no published specification; the calls are those of Microsoft's Python SDK, azure-ai-ml.
class RunHistory {
 public:
  // Asks the workspace's `discovery_url` where the service is. `context` and `arm` must outlive this.
  RunHistory(Context& context, azure::Client& arm, const std::string& workspace_path, const std::string& discovery_url);

  // Has startTimeUtc, endTimeUtc, error and logFiles, or none of them if the service does not know the job yet.
  Value details(const std::string& native_id);

 private:
  HttpClient& http_;
  Authorizer& login_;
  std::string runs_url_;
};

}  // namespace train::azure_ml
