#pragma once

#include <string>

#include "backends/common/kubernetes/client/api.hpp"

// Waiting for the pod of a claim's Job, and saying why it does not start.
namespace train::k8s {

struct PodStart {
  // Empty if the pod was refused.
  std::string pod;
  // Why, if a pod of another size or a restricted one may be accepted.
  std::string refusal;
};

// Throws if the pod cannot start, and ConnectionError if it has run and ended.
// With `is_last_try`, it also throws for any refusal that lasts.
PodStart wait_for_claim_pod(Api& api, const Value& job, const std::string& claim, bool is_last_try);

// `problem` is such as "it has no tar".
Error unusable_image_error(const std::string& image, const std::string& problem);

}  // namespace train::k8s
