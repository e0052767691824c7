#pragma once

#include <vector>

#include "backends/slurm/login_node.hpp"
#include "core/backend/job_service.hpp"

namespace train::slurm {

std::vector<CheckResult> check_site(LoginNode& node, const JobSpec& spec, const Settings& settings);

}  // namespace train::slurm
