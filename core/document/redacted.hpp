#pragma once

#include "core/document/value.hpp"

namespace train {

// `value` with secrets hidden in every string.
Value redacted(Value value);

}  // namespace train
