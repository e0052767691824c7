#pragma once

#include <string>

#include "core/backend/job.hpp"

// The zip that is sent with a job's manifest. A learner starts in the folder that holds its files.
namespace train::ffdl {

constexpr const char* kStartFile = "start.sh";
constexpr const char* kArchiveFile = "code.tar.gz";

// False for a job without code, and for code so large that it has to go through a bucket.
bool code_fits_in_zip(const Job& job);

std::string model_zip(const Job& job);

}  // namespace train::ffdl
