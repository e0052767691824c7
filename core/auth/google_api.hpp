#pragma once

#include <string>
#include <string_view>

#include "core/base/error.hpp"
#include "core/http/message.hpp"

// What all of Google's APIs have in common.
namespace train {

constexpr const char* kGoogleLoginHint =
    "run `gcloud auth login`, or set GOOGLE_APPLICATION_CREDENTIALS; on a VM, pass --instance-metadata";

// The address of an API such as "storage": gcloud's override for it, or else `otherwise`. No slash ends it.
std::string google_endpoint(const std::string& api, const std::string& otherwise);
// The error for a failed reply: https://google.aip.dev/193
Error google_error(const Response& response, std::string_view action, std::string hint = {});

}  // namespace train
