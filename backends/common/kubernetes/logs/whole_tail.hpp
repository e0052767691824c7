#pragma once

#include "backends/common/kubernetes/logs/container_log.hpp"

namespace train::k8s {

// `query`, with a tail that is long enough for the program's last lines. A node counts each piece of a soft-broken
// line as a line. The query stays as it is if the node does not answer.
LogQuery with_whole_tail(Api& api, const ContainerLog& log, LogQuery query);

}  // namespace train::k8s
