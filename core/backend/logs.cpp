#include "core/backend/logs.hpp"

namespace train {

bool LogQuery::selects(std::string_view replica) const {
  const auto role = replica.substr(0, replica.rfind('-'));
  return replicas.empty() || contains(replicas, replica) || contains(replicas, role);
}

}  // namespace train
