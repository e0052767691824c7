#pragma once

#include <memory>

#include "backends/vertex/settings.hpp"
#include "core/backend/job_service.hpp"

namespace train::vertex {

// `settings` and `context` must outlive the result. Throws if the settings do not say where the jobs are.
std::unique_ptr<JobService> make_service(const Settings& settings, Context& context);

}  // namespace train::vertex
