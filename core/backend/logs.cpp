#include "core/backend/logs.hpp"

namespace train {

bool LogQuery::selects(std::string_view replica) const {
  return replicas.empty() || contains(replicas, replica) || contains(replicas, replica.substr(0, replica.rfind('-')));
}

}  // namespace train
