#pragma once

#include "backends/common/kubernetes/client/api.hpp"

namespace train::k8s {

// A controller stops a pod by deleting it, and its log goes with it. This takes the job's pods away from their
// controller, and has their nodes stop them, with SIGTERM and the grace period. They stay until the job is deleted.
//
// Stop the job right after it: a Job's controller replaces the pods that it has lost after about a second, and
// this may take half of that. Call it only while no other thread runs.
// Without permission to patch pods, it warns and leaves them to their controller.
void stop_and_keep_pods(Api& api, const Value& job);

}  // namespace train::k8s
