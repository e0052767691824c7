#pragma once

#include <string>

#include "core/document/value.hpp"

namespace train {

// Reads the documents in UTF-8 text, with anchors and merge keys. `origin` names the input in errors.
List parse_yaml_documents(const std::string& text, const std::string& origin);

// Every string reads back as that string, under YAML 1.1 and 1.2.
std::string to_yaml(const Value& value);

}  // namespace train
