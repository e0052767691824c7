#pragma once

#include <optional>
#include <string>

#include "backends/local/containers/job_containers.hpp"
#include "backends/local/settings.hpp"
#include "backends/local/state/job_folder.hpp"
#include "backends/local/supervisor/supervisor.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

// Adds to a Plan what is known only when the job starts: ports, folders and the caller's environment.
namespace train::local {

// The full path of --python, because replicas run in other folders. Nothing without that flag, and in a container.
// Throws if there is no such program.
std::optional<std::string> find_python(const Settings& settings);

// The script that starts each replica. It copies nothing in or out, since the supervisor does that.
std::string launcher_of(const Job& job, const Settings& settings);

// What the supervisor needs in order to run `plan` from `folder`. `containers` is null without --container.
SupervisedJob prepare_launch(const Job& job, const Plan& plan, const Settings& settings, const JobFolder& folder,
                             const JobContainers* containers, Time now);

}  // namespace train::local
