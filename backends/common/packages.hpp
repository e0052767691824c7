#pragma once

#include <string>

#include "core/backend/context.hpp"
#include "core/os/files.hpp"

namespace train {

// A package in a store or at a URL, as a temporary file, for a backend whose replicas do not fetch it by themselves.
File download_package(Context& context, const std::string& location);

}  // namespace train
