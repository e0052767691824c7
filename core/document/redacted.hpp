#pragma once

#include "core/document/value.hpp"

namespace train {

// `value` with secrets hidden in every string, and in every key that is a URL.
Value redacted(Value value);

// Whether `redacted` would change `value`. This makes no copy of it.
bool holds_secret(const Value& value);

}  // namespace train
