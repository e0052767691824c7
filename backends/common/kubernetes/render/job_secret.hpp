#pragma once

#include <string>

#include "backends/common/kubernetes/settings.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

// The job's own Secret. It holds the --secret values from the user's shell, and the URLs that the launcher downloads.
namespace train::k8s {

std::string job_secret_name(const JobSpec& spec);

// Adds nothing if the Secret would be empty. `downloads` has the files' locations, by variable.
void add_job_secret(Plan& plan, const Job& job, const Settings& settings, const StringMap& downloads);

}  // namespace train::k8s
