#pragma once

#include <mutex>
#include <string>

#include "core/base/clock.hpp"
#include "core/base/text.hpp"
#include "core/base/time.hpp"
#include "core/http/client.hpp"

namespace train {

// What the user says about logins, beside each cloud's own variables and files.
struct LoginOptions {
  // Whether this machine's metadata service may be asked.
  bool instance_metadata = false;
  // As gcloud's flags of these names.
  std::string account;
  std::string access_token_file;
  std::string impersonate;
  std::string configuration;
  std::string billing_project;
};

struct Token {
  std::string text;
  Time expiry = Time::max();
};

// Whether credentials should be replaced now, so that they do not expire during a request.
bool expires_soon(Time expiry, const Clock& clock);

// A bearer token that is fetched when first needed, and again before it expires. Safe to share between threads.
class TokenLogin : public Authorizer {
 public:
  // `clock` must outlive this.
  explicit TokenLogin(const Clock& clock) : clock_(clock) {}

  void authorize(Request& request) override;
  bool renew() override;
  std::string token();

 protected:
  // Throws, saying how to log in, if there is no source.
  virtual Token fetch() = 0;

 private:
  const Clock& clock_;
  std::mutex mutex_;
  Token token_;
};

// Asks an OAuth 2.0 token endpoint (https://www.rfc-editor.org/rfc/rfc6749#section-5). With `form`, it is a POST.
Token request_token(HttpClient& http, Request request, const StringMap& form = {});
// Runs a cloud's own CLI for credentials, and returns its output. If it fails, it explains why on our stderr.
std::string ask_tool(const Strings& command, const std::string& hint);
// Reads a token or key from a file, and hides it in all later output.
std::string read_secret_file(const std::string& path);

}  // namespace train
