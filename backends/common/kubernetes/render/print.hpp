#pragma once

#include "core/backend/plan.hpp"

namespace train::k8s {

// All of the Plan's objects, in a form that `kubectl create -f` reads: YAML documents, or a JSON List.
std::string print_objects(const Plan& plan, const PlanStyle& style);

}  // namespace train::k8s
