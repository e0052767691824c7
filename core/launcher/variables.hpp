#pragma once

#include <string>

#include "core/launcher/addresses.hpp"
#include "core/spec/job_spec.hpp"

// The environment variables of a replica.
namespace train {

// Whether the user gives the replicas of `role` this variable, as a value or a secret. train then leaves it alone.
bool is_set_by_user(const JobSpec& spec, RoleKind role, const std::string& name);

// The user's variables, and those of ours that every replica of `role` shares.
StringMap role_variables(const JobSpec& spec, RoleKind role);

// What the launcher would set, for a replica that runs without it. `index` and `rank` may be placeholders that
// the service fills in; an empty one leaves out the variables that need it.
StringMap replica_variables(const JobSpec& spec, const Addresses& addresses, RoleKind role, const std::string& index,
                            const std::string& rank);

}  // namespace train
