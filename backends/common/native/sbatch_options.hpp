#pragma once

#include <string>

#include "core/document/value.hpp"

namespace train {

// Whether `text` has an #SBATCH line before its first command.
bool has_sbatch_options(const std::string& text);

// The options of a batch script, as a map by their long names, dashes included. Each value has its line, and one that
// takes none is "yes". The last of several counts. https://slurm.schedmd.com/sbatch.html
Value parse_sbatch_options(const std::string& text, const std::string& origin);

// Every long name.
const Strings& sbatch_option_names();

// `option` has its dashes.
bool takes_value(const std::string& option);

// The numbers of the #SBATCH lines that Slurm passes over, because they follow a command.
std::vector<int> late_sbatch_lines(const std::string& text);

}  // namespace train
