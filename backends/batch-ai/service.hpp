#pragma once

#include <memory>

#include "backends/batch-ai/settings.hpp"
#include "backends/common/typed_backend.hpp"
#include "core/backend/context.hpp"

namespace train::batch_ai {

// `settings` and `context` must outlive the result.
std::unique_ptr<DiscoveringService<Facts>> make_service(const Settings& settings, Context& context);

}  // namespace train::batch_ai
