#include "core/auth/login.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/redaction.hpp"
#include "core/document/document.hpp"
#include "core/http/url.hpp"
#include "core/os/process.hpp"
#include "core/os/real_clock.hpp"

namespace train {

std::string TokenLogin::token() {
  const std::scoped_lock lock(mutex_);
  if (token_.text.empty() || real_clock().now() + Seconds(60) > token_.expiry) {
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
  for (const auto& [name, value] : form) {
    if (contains(name, "secret") || name.ends_with("_token") || name.ends_with("assertion")) register_secret(value);
  }
  const auto body = encode_query(form);
  if (!form.empty()) {
    request.method = "POST";
    request.body = body;
    request.headers["content-type"] = "application/x-www-form-urlencoded";
  }
  const auto response = http.send(request);
  const auto reply = response.json();
  if (!response.ok() || reply["access_token"].empty()) {
    const auto& said = reply[reply.has("error_description") ? "error_description" : "error"].text();
    throw reply_error(response, "cannot log in at " + parse_url(request.url).origin(),
                      response.ok() ? "the reply has no token" : said, "check the credentials");
  }
  return {reply["access_token"].text(),
          real_clock().now() + Seconds(std::clamp<std::int64_t>(reply["expires_in"].integer(3600), 0, 86400))};
}

std::string ask_tool(const Strings& command, const std::string& hint) {
  const auto [exit_code, output] = run_process(command, {{"CLOUDSDK_CORE_DISABLE_PROMPTS", "1"}});
  if (exit_code == 0 && !trim(output).empty()) return trim(output);
  throw Error(ErrorKind::rejected, fmt::format("`{}` gave no credentials (exit code {})", command[0], exit_code), hint);
}

std::string read_secret_file(const std::string& path) {
  auto secret = trim(read_text_file(path));
  if (secret.empty()) throw usage_error(path + " is empty");
  register_secret(secret);
  return secret;
}

}  // namespace train
