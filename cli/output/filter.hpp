#pragma once

#include <functional>

#include "core/document/value.hpp"

namespace train::cli {

using Filter = std::function<bool(const Value& record)>;

// gcloud's --filter: FIELD = != : ~ !~ < <= > >= VALUE, with NOT, OR, AND and brackets. Terms side by side must all
// hold.
Filter parse_filter(std::string_view text, const Strings& known_fields);

}  // namespace train::cli
