#pragma once

#include <cstdint>
#include <string_view>

#include "core/metrics/metrics.hpp"

// TensorBoard's event files, which TensorFlow, Keras and PyTorch write.
namespace train {

bool is_event_file(std::string_view name);

// Adds the scalars in the whole records at the start of `bytes`. Returns where the next record that is worth reading
// starts, which is beyond `bytes` after the start of a large one, such as an image.
std::uint64_t read_event_records(std::string_view bytes, const MetricOrigin& origin, Metrics& metrics);

}  // namespace train
