#include "backends/vertex/buckets.hpp"

#include <fmt/format.h>

#include "core/auth/google_api.hpp"
#include "core/http/url.hpp"
#include "core/os/environment.hpp"

namespace train::vertex {
namespace {

// "region", "dual-region" or "multi-region". Empty if it is not known.
// https://cloud.google.com/storage/docs/json_api/v1/buckets
std::string location_type(const std::string& bucket, Context& context) {
  // An emulator's buckets are nowhere.
  if (!environment_or("STORAGE_EMULATOR_HOST").empty()) return "";

  auto& login = context.logins.google();
  const auto url = fmt::format("{}/storage/v1/b/{}?fields=locationType",
                               login.endpoint("storage", "https://storage.googleapis.com"), url_encode(bucket));
  try {
    const auto response = context.http.send({.url = url, .repeatable = false}, &login);
    return response.ok() ? response.json()["locationType"].text() : "";
  } catch (const Error& error) {
    if (!error.is_from_service()) throw;
    return "";
  }
}

}  // namespace

// https://cloud.google.com/vertex-ai/docs/training/cloud-storage-file-system
void warn_unless_regional(const std::string& bucket, Context& context) {
  const auto type = location_type(bucket, context);
  if (type != "dual-region" && type != "multi-region") return;
  context.reporter.warn(fmt::format(
      "the code is staged in gs://{}, a {} bucket, and Vertex supports only regional ones under /gcs/; if the job "
      "cannot read its code, give a --staging-bucket in the job's region",
      bucket, type));
}

}  // namespace train::vertex
