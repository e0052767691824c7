#pragma once

#include <string>
#include <string_view>

#include "core/spec/job_spec.hpp"

namespace train {

// The image that `role` runs in. Throws if there is none; `what` starts that message, as in "a pod".
const std::string& require_image(const JobSpec& spec, RoleKind role, std::string_view what);

}  // namespace train
