#pragma once

#include <string>

#include "core/base/encoding.hpp"
#include "core/document/value.hpp"
#include "core/os/paths.hpp"

// Files that a person wrote. The path "-" is standard input.
namespace train {

// As UTF-8 with \n line ends, however the file was saved.
std::string read_text_file(const Path& path, StrayBytes stray_bytes = StrayBytes::refuse);

// YAML or JSON, told apart by content. Text with no content gives null. `origin` names the input in errors.
Value parse_document(const std::string& text, const std::string& origin);
// The same for a file that may have several documents.
List parse_documents(const std::string& text, const std::string& origin);
Value read_document(const Path& path);

}  // namespace train
