#include "core/auth/login.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/redaction.hpp"
#include "core/document/document.hpp"
#include "core/http/url.hpp"
#include "core/os/process.hpp"

namespace train {
namespace {

bool is_secret_field(const std::string& name) {
  return contains(name, "secret") || name.ends_with("_token") || name.ends_with("assertion");
}

Seconds token_lifetime(const Value& reply) {
  constexpr Seconds kUsual = std::chrono::hours(1);
  constexpr Seconds kMaxLifetime = std::chrono::hours(24);
  const Seconds stated(reply["expires_in"].integer(kUsual.count()));
  return std::clamp(stated, Seconds(0), kMaxLifetime);
}

}  // namespace

bool expires_soon(Time expiry, const Clock& clock) {
  constexpr Seconds kMargin{60};
  return clock.now() + kMargin > expiry;
}

std::string TokenLogin::token() {
  const std::scoped_lock lock(mutex_);
  if (token_.text.empty() || expires_soon(token_.expiry, clock_)) {
    token_ = fetch();
    register_secret(token_.text);
  }
  return token_.text;
}

void TokenLogin::authorize(Request& request) { request.headers["authorization"] = "Bearer " + token(); }

bool TokenLogin::renew() {
  const std::scoped_lock lock(mutex_);
  token_ = {};
  return true;
}

Token request_token(HttpClient& http, Request request, const StringMap& form) {
  // An error reply may quote the request.
  for (const auto& [name, value] : form) {
    if (is_secret_field(name)) register_secret(value);
  }

  const auto body = encode_query(form);
  if (!form.empty()) {
    request.method = "POST";
    request.body = body;
    request.headers["content-type"] = "application/x-www-form-urlencoded";
  }
  const auto response = http.send(request);
  const auto reply = response.json();
  if (response.ok() && !reply["access_token"].empty()) {
    return {.text = reply["access_token"].text(), .expiry = http.clock().now() + token_lifetime(reply)};
  }

  const char* reason_key = reply.has("error_description") ? "error_description" : "error";
  const std::string reason = response.ok() ? "the reply has no token" : reply[reason_key].text();
  throw reply_error(response, "cannot log in at " + parse_url(request.url).origin(), reason, "check the credentials");
}

std::string ask_tool(const Strings& command, const std::string& hint) {
  // gcloud would otherwise ask questions that nobody can answer.
  const auto result = run_process(command, {{"CLOUDSDK_CORE_DISABLE_PROMPTS", "1"}});
  auto output = trim(result.output);
  if (result.exit_code != 0 || output.empty()) {
    throw Error(ErrorKind::rejected,
                fmt::format("`{}` gave no credentials (exit code {})", command[0], result.exit_code), hint);
  }
  return output;
}

std::string read_secret_file(const std::string& path) {
  auto secret = trim(read_text_file(path));
  if (secret.empty()) throw usage_error(path + " is empty");
  register_secret(secret);
  return secret;
}

}  // namespace train
