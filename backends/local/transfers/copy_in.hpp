#pragma once

#include <string>

#include "backends/local/transfers/helper_process.hpp"
#include "backends/local/transfers/transfers.hpp"

namespace train::local {

// Why the job is PREPARING.
std::string describe_copy(const CopiedMount& mount);

// The work of the helper that copies the job's data in. It sends `progress`, and then `done` or `failed`.
void copy_in(const HelperContext& helper, const Transfers& transfers);

}  // namespace train::local
