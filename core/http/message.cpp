#include "core/http/message.hpp"

#include <fmt/format.h>

#include "core/document/json.hpp"

namespace train {

bool Response::transient() const { return status == 408 || status == 429 || (status >= 500 && status != 501); }

Value Response::json() const {
  try {
    return parse_json(body).value_or(Value());
  } catch (const Error& error) {
    throw Error(ErrorKind::unavailable, std::string("cannot use the service's ") + error.what());
  }
}

Error reply_error(const Response& response, std::string_view action, std::string said, std::string hint) {
  if (response.status >= 300 && response.status < 400) said = "a redirect, which train does not follow";
  if (said.empty()) said = trim(response.body.substr(0, 300));
  constexpr std::size_t kLongestMessage = 4000;
  return {response.transient() ? ErrorKind::unavailable : ErrorKind::rejected,
          fmt::format("{}: {}{}(HTTP {})", action, said.substr(0, kLongestMessage), said.empty() ? "" : " ",
                      response.status),
          std::move(hint)};
}

}  // namespace train
