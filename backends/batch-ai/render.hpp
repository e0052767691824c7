#pragma once

#include "backends/batch-ai/settings.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

namespace train::batch_ai {

// The variable that holds train's marks, as a job has no tags.
constexpr const char* kMarksVariable = "TRAIN_MARKS";

// A cluster to be made is the Plan's one lasting object.
Plan render(const Job& job, const SettingValues& settings);

// Adds the container or share of `uri` to a mountVolumes object.
void add_volume(Value& volumes, const Uri& uri, const std::string& folder);
// Has a submit fill in the keys of the volumes at `path`, which were added for `stores`.
void reserve_volume_keys(Plan& plan, const PlanPath& path, const std::vector<Uri>& stores);
Value cluster_body(const JobSpec& spec, int nodes, Value volumes, const SettingValues& settings, Notices& notices);

}  // namespace train::batch_ai
