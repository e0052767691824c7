#pragma once

#include <string>

#include "core/launcher/launcher.hpp"
#include "unit/support/rendering.hpp"

namespace train {

// A job whose name and image do not matter.
inline JobSpec launcher_job(const std::string& job_file) { return spec_from_yaml("name: a\nimage: i\n" + job_file); }

}  // namespace train
