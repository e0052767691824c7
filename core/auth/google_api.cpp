#include "core/auth/google_api.hpp"

#include <fmt/format.h>

#include <utility>

namespace train {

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
