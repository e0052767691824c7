#pragma once

#include "core/document/fields.hpp"

namespace train {

// The overlay that a user wrote, or null for an empty one. Throws unless it is a map.
Value read_overlay(const Field& map);

}  // namespace train
