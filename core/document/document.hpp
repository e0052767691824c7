#pragma once

#include <string>

#include "core/document/value.hpp"

namespace train {

// A text file that a person wrote, as UTF-8 with \n line ends. "-" is standard input.
std::string read_text_file(const std::string& path);

// YAML or JSON, told apart by content. Text with no content gives null.
Value parse_document(const std::string& text, const std::string& origin);
Value read_document(const std::string& path);

}  // namespace train
