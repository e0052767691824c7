#pragma once

#include "core/base/text.hpp"

namespace train::cli {

// NAME=VALUE lines, with comments, `export` and quotes as in a shell. Nothing is expanded.
// `origin` names the input in errors, which never show a value.
StringMap parse_env_file(std::string_view text, const std::string& origin);

}  // namespace train::cli
