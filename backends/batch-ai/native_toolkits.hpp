#pragma once

#include <string>

#include "backends/common/native/import.hpp"
#include "backends/common/native/script.hpp"

namespace train::batch_ai {

// The keys of a job's properties that each describe a toolkit.
const Strings& toolkit_keys();

// Gives the job its roles and framework, adds the toolkit's variables to `prelude`, and returns the shell text that
// every replica runs. Throws unless the job has exactly one toolkit, and that needs no MPI.
std::string read_toolkit(const Fields& properties, Prelude& prelude, JobImport& import);

}  // namespace train::batch_ai
