#pragma once

#include <optional>
#include <set>
#include <string>

#include "backends/common/kubernetes/client/api.hpp"
#include "core/backend/plan.hpp"

// Creating a Plan's objects in the cluster.
namespace train::k8s {

// Creates those that are missing, unless they are among `done`, to which it adds them. Call it before `create_job`.
void create_shared_objects(Api& api, const Plan& plan, std::set<std::string>& done);

// Creates the job, then the objects that it owns. Returns the job's object.
// Nothing if a job of train's called `job_name` exists already. Throws if anything else has taken the name.
std::optional<Value> create_job(Api& api, const std::string& job_name, const Plan& plan);

// Creates those of the plan's owned objects and Secrets that `job` lists and still lacks, and renews its grants.
void create_owned_objects(Api& api, const Value& job, const Plan& plan);

}  // namespace train::k8s
