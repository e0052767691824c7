#pragma once

#include <string>

// The archives and wheels of --packages.
namespace train {

// Where a replica finds the package that comes from `location`. Throws for one that no replica can fetch.
std::string place_of_package(const std::string& location);

// Whether a replica fetches it. Otherwise it is in the job's code.
bool is_fetched_package(const std::string& location);

}  // namespace train
