#pragma once

#include <string>

#include "core/backend/trial.hpp"

namespace train::cli {

// One HTML page that needs nothing else, and runs no script.
std::string search_report(const JobStatus& job, const SearchStatus& search);

}  // namespace train::cli
