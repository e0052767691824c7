#include "core/auth/google_api.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/auth/gcloud_properties.hpp"
#include "core/http/url.hpp"

namespace train {

std::string google_endpoint(const std::string& api, const std::string& otherwise) {
  const auto chosen = gcloud_property("api_endpoint_overrides/" + api);
  return chosen.empty() ? otherwise : parse_url(chosen).origin();
}

Error google_error(const Response& response, std::string_view action, std::string hint) {
  const auto error = response.json()["error"];
  auto reason = error["message"].text();
  for (const auto& detail : error["details"].items()) {
    for (const auto& violation : detail["fieldViolations"].items()) {
      reason += fmt::format("; {}: {}", violation["field"].text(), violation["description"].text());
    }
  }

  if (response.status == 401) hint = kGoogleLoginHint;
  return reply_error(response, action, reason, std::move(hint));
}

}  // namespace train
