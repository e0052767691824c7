#pragma once

#include <optional>
#include <string>

#include "cli/flags/flag.hpp"

// Mistakes that come from typing a command, or from pasting one out of a web page or a word processor.
namespace train::cli {

// Throws if `word` starts with a typographic dash, or has a no-break space where a plain one was meant.
void refuse_pasted_dash(const std::string& word);

// Throws if `value` was meant to be in straight quotes, and is in curly ones.
void refuse_curly_quote(const Flag& flag, const std::string& value);

// The one of `candidates` that the unknown flag `name` most likely stands for. Both names are without dashes.
std::optional<std::string> closest_flag(const std::string& name, const FlagList& candidates);

}  // namespace train::cli
