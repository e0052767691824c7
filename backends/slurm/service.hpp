#pragma once

#include <memory>

#include "backends/common/typed_backend.hpp"
#include "backends/slurm/settings.hpp"

namespace train::slurm {

// `settings` and `context` must outlive the result.
std::unique_ptr<DiscoveringService<Facts>> make_service(const Settings& settings, Context& context);

}  // namespace train::slurm
