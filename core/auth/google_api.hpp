#pragma once

#include <string>
#include <string_view>

#include "core/base/error.hpp"
#include "core/http/message.hpp"

// What all of Google's APIs have in common.
namespace train {

constexpr const char* kGoogleLoginHint =
    "run `gcloud auth login`, or set GOOGLE_APPLICATION_CREDENTIALS; on a VM, pass --instance-metadata";

// The error for a failed reply: https://google.aip.dev/193
Error google_error(const Response& response, std::string_view action, std::string hint = {});

}  // namespace train
