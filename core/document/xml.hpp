#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/document/value.hpp"

namespace train {

// The root element. An element is its text, or a map of its children in which a name may repeat. Null if `text` is not
// XML.
Value parse_xml(std::string_view text);
// The children of that name.
std::vector<const Value*> children_named(const Value& element, std::string_view name);

}  // namespace train
