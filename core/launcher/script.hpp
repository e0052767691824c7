#pragma once

#include <string>

#include "core/launcher/parts.hpp"

namespace train {

// The script that starts each replica of this job. It has only the parts that the job and `features` need.
std::string launcher_script(const JobSpec& spec, const Bundle& bundle, const LauncherFeatures& features);

}  // namespace train
