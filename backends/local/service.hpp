#pragma once

#include <memory>

#include "backends/common/typed_backend.hpp"
#include "backends/local/settings.hpp"
#include "core/backend/context.hpp"

namespace train::local {

// The jobs in `settings.jobs_folder`. `settings` and `context` must outlive the result.
std::unique_ptr<DiscoveringService<Facts>> make_service(const Settings& settings, Context& context);

}  // namespace train::local
