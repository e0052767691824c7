#pragma once

#include <optional>
#include <string>

#include "backends/slurm/login_node.hpp"
#include "core/spec/job_spec.hpp"

// What a cluster offers.
namespace train::slurm {

// It asks only for what the job's script depends on.
Facts discover_facts(LoginNode& node, const JobSpec& spec, const Settings& settings, Notices& notices);

Strings site_gpu_names(LoginNode& node);
ContainerRuntime find_container_runtime(LoginNode& node);

// The one of a site's `names` that means `type`, such as "a100_80g" for nvidia-a100-80gb.
std::optional<std::string> match_gpu_name(const std::string& type, const Strings& names);

}  // namespace train::slurm
