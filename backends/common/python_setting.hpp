#pragma once

#include "core/backend/setting.hpp"

namespace train {

// For backends whose replicas may run in no container.
inline const Setting kPython{.name = "python",
                             .placeholder = "PROGRAM",
                             .help = "The Python that runs a module or script (default: python3)",
                             .trust = Setting::Trust::user_only,
                             .identifies = true,
                             .local_path = Setting::LocalPath::if_it_has_a_slash};

}  // namespace train
