#pragma once

#include <memory>

#include "backends/common/typed_backend.hpp"
#include "backends/gke-tpu/settings.hpp"

namespace train::gke_tpu {

// Reads the kubeconfig, and sends no request yet. `settings` and `context` must outlive the result.
std::unique_ptr<DiscoveringService<Facts>> connect(const Settings& settings, Context& context);

}  // namespace train::gke_tpu
