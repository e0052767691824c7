#pragma once

#include "core/auth/login.hpp"

namespace train {

// A Google access token: given outright, or from Application Default Credentials, `gcloud` or the metadata server.
class GoogleLogin : public TokenLogin {
 public:
  GoogleLogin(HttpClient& http, LoginOptions options) : http_(http), options_(std::move(options)) {}

  void authorize(Request& request) override;
  // Whether a variable or flag names credentials.
  [[nodiscard]] bool is_explicit() const;
  [[nodiscard]] bool has_source() const;
  // The credentials file in use, or null.
  [[nodiscard]] Value credentials() const;

 protected:
  Token fetch() override;

 private:
  [[nodiscard]] std::string given_token() const;
  Token own_token();
  Token from_credentials(const Value& file);
  Token exchange(const Value& file);
  Token impersonate(const Token& source, const std::string& url);

  HttpClient& http_;
  LoginOptions options_;
};

// The address of one of Google's APIs, unless gcloud's property for it says otherwise. No slash ends it.
std::string google_endpoint(const std::string& api, const std::string& otherwise);
// The error for a failed reply from one of them.
Error google_error(const Response& response, std::string_view action, std::string hint = {});

}  // namespace train
