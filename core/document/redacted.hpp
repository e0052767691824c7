#pragma once

#include "core/document/value.hpp"

namespace train {

// `value` with secrets hidden in every string.
Value redacted(Value value);

// Whether `redacted` would change `value`. This makes no copy of it.
bool holds_secret(const Value& value);

}  // namespace train
