#pragma once

#include "cli/job/applied_flag.hpp"
#include "cli/job/builder.hpp"

// Our own flags that describe a job. gcloud's are in cli/gcloud.
namespace train::cli {

using JobFlags = AppliedFlags<JobSpecBuilder>;

// All of them, in the order in which they are applied.
const JobFlags& job_flags();
// The one of that name, which must exist.
const Flag& job_flag(std::string_view name);

// Its parts, each in a file of that name.
JobFlags program_flags();
JobFlags resource_flags();
JobFlags environment_flags();
JobFlags policy_flags();
JobFlags search_flags();

// Flags of the table that commands read too.
extern const Flag kRegionFlag;
extern const Flag kEnv;

// A number of replicas or the like: a whole number from `least` up to the limit on replicas.
int replica_count_in(const FlagValue& value, int least);

}  // namespace train::cli
