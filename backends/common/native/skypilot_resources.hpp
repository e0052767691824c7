#pragma once

#include "backends/common/native/import.hpp"

namespace train {

// Reads a SkyPilot task's `resources`, and returns the size of one node.
Size read_skypilot_resources(const Field& map, JobImport& import);

}  // namespace train
