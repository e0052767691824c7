#pragma once

#include <string_view>

namespace train::cli {

// The completion script for "bash", "zsh" or "fish".
std::string_view completion_script(std::string_view shell);

}  // namespace train::cli
