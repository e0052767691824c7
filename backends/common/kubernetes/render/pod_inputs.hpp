#pragma once

#include <vector>

#include "backends/common/kubernetes/render/code_delivery.hpp"
#include "backends/common/kubernetes/render/layout.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "core/backend/job.hpp"

namespace train::k8s {

// All that a job's pod templates are made from. PlanBuilder works it out once for all of them.
struct PodInputs {
  const Job& job;
  const Settings& settings;
  Cloud cloud = Cloud::none;
  // Whether the pods must meet the restricted Pod Security Standard.
  bool restricted = false;
  // See Facts.
  bool assigns_user_ids = false;
  Layout layout;
  Addresses addresses;
  // The job's own mounts, and those that hold its code, its packages or the source of a copy.
  std::vector<Mount> mounts;
  Transfers transfers;
  CodeDelivery code;
};

}  // namespace train::k8s
