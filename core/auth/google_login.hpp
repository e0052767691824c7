#pragma once

#include <mutex>
#include <optional>
#include <string>

#include "core/auth/google_api.hpp"
#include "core/auth/login.hpp"
#include "core/document/value.hpp"

namespace train {

// A Google access token, from the first of: a token that the user supplied, Application Default Credentials,
// the metadata server, `gcloud`.
class GoogleLogin : public TokenLogin {
 public:
  // `http` must outlive this.
  GoogleLogin(HttpClient& http, LoginOptions options);

  void authorize(Request& request) override;
  // Whether a variable or flag names credentials.
  [[nodiscard]] bool is_explicit() const;
  // Whether there is anything to ask for a token. Sends no request.
  [[nodiscard]] bool has_source() const;
  // The content of the credentials file in use, or null.
  [[nodiscard]] Value credentials() const;
  // The address of an API such as "storage": gcloud's override for it, or else `otherwise`. No slash ends it.
  [[nodiscard]] std::string endpoint(const std::string& api, const std::string& otherwise) const;

 protected:
  Token fetch() override;

 private:
  [[nodiscard]] std::string supplied_token() const;
  // The user's own token, before any impersonation.
  Token own_token();
  Token from_credentials(const Value& file);
  Token from_external_account(const Value& file);
  std::string read_external_token(const Value& source);
  Token from_metadata_server();
  Token from_gcloud();

  // In order: each one's token is used to get the next one's.
  [[nodiscard]] Strings accounts_to_impersonate() const;
  // `delegates` is a list of the accounts in between, or null.
  Token impersonate(const Token& source, const std::string& url, const Value& delegates = {});

  // The project that is charged for requests, or "" to leave that to the service.
  std::string quota_project();
  [[nodiscard]] std::string find_quota_project() const;

  HttpClient& http_;
  LoginOptions options_;
  std::mutex quota_project_mutex_;
  std::optional<std::string> quota_project_;
};

}  // namespace train
