#pragma once

#include <memory>

#include "backends/ffdl/settings.hpp"
#include "core/backend/context.hpp"
#include "core/backend/job_service.hpp"

namespace train::ffdl {

// `context` must outlive the result.
std::unique_ptr<JobService> make_service(const Settings& settings, Context& context);

}  // namespace train::ffdl
