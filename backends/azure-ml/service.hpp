#pragma once

#include <memory>

#include "backends/azure-ml/settings.hpp"
#include "backends/common/typed_backend.hpp"
#include "core/backend/context.hpp"

namespace train::azure_ml {

// `settings` and `context` must outlive the result.
std::unique_ptr<DiscoveringService<Facts>> make_service(const Settings& settings, Context& context);

}  // namespace train::azure_ml
