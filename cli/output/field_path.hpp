#pragma once

#include <string>

#include "core/document/value.hpp"

// The paths by which --format, --filter and --sort-by name a part of a record: state, labels.team, replicas[1].state.
namespace train::cli {

// A key that is applied to a list picks that key from each item. Null for a part that is not there.
Value value_at(const Value& record, const std::string& path);
// The same as text. The items of a list or map are joined by ";".
std::string text_at(const Value& record, const std::string& path);

// Throws unless `path` starts with one of the `known` fields.
void check_field(const std::string& path, const Strings& known);

}  // namespace train::cli
