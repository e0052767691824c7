#include "core/backend/selected_replicas.hpp"

namespace train {

Strings selected_replicas(const JobStatus& job, const LogQuery& query) {
  Strings names;
  for (const auto& replica : job.replicas) {
    if (query.selects(replica.replica.name())) names.push_back(replica.replica.name());
  }
  return names;
}

}  // namespace train
