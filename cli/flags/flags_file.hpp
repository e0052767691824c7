#pragma once

#include "cli/flags/flag_table.hpp"
#include "cli/flags/flag_value.hpp"
#include "core/document/fields.hpp"

// Flags that are written as YAML: in a --flags-file, or in a target.
namespace train::cli {

// The values that one `flag: value` entry stands for. A list gives several, for a flag that repeats.
FlagValues read_flag_entry(const Field& entry, const FlagTable& table);

// `values`, with each --flags-file replaced by the flags in that file.
FlagValues expand_flags_files(const FlagValues& values, const FlagTable& table);

// The reverse of `read_flag_entry`: a map with an entry for each flag.
Value write_flag_entries(const FlagValues& values);

}  // namespace train::cli
