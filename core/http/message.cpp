#include "core/http/message.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/base/redaction.hpp"
#include "core/base/text.hpp"
#include "core/document/json.hpp"

namespace train {

bool Response::transient() const {
  constexpr int kRequestTimeout = 408;
  constexpr int kTooManyRequests = 429;
  constexpr int kNotImplemented = 501;
  return status == kRequestTimeout || status == kTooManyRequests || (status >= 500 && status != kNotImplemented);
}

Value Response::json() const {
  try {
    return parse_json(body).value_or(Value());
  } catch (const Error& error) {
    // The parser's message starts with "reply".
    throw Error(ErrorKind::unavailable, std::string("cannot use the service's ") + error.what());
  }
}

Error reply_error(const Response& response, std::string_view action, std::string reason, std::string hint) {
  constexpr std::size_t kMaxExcerptLength = 300;
  constexpr std::size_t kMaxReasonLength = 4000;

  const bool is_redirect = response.status >= 300 && response.status < 400;
  if (is_redirect) reason = "a redirect, which train does not follow";
  // Secrets are hidden first: the half of one that a cut leaves would not be recognised.
  if (reason.empty()) reason = trim(redact(response.body).substr(0, kMaxExcerptLength));
  if (!reason.empty()) reason = redact(reason).substr(0, kMaxReasonLength) + " ";

  const auto kind = response.transient() ? ErrorKind::unavailable : ErrorKind::rejected;
  return {kind, fmt::format("{}: {}(HTTP {})", action, reason, response.status), std::move(hint)};
}

}  // namespace train
