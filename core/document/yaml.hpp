#pragma once

#include <string>

#include "core/document/value.hpp"

namespace train {

// Reads one document from UTF-8 text, with anchors and merge keys. `origin` names the input in errors.
Value parse_yaml(const std::string& text, const std::string& origin);
// The same for any number of documents.
List parse_yaml_documents(const std::string& text, const std::string& origin);
// Null if there is none. Throws if there are several.
Value only_document(List documents, const std::string& origin);

// Every string reads back as that string, under YAML 1.1 and 1.2.
std::string to_yaml(const Value& value);

}  // namespace train
