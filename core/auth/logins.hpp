#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "core/auth/aws_login.hpp"
#include "core/auth/azure_login.hpp"
#include "core/auth/google_login.hpp"

namespace train {

// The clouds' logins of one command. Each is set up when first asked for, so that a cloud that the job does not use
// need not be configured.
class Logins {
 public:
  // `http` must outlive this.
  Logins(HttpClient& http, LoginOptions options) : http_(http), options_(std::move(options)) {}

  AwsLogin& aws();
  GoogleLogin& google();
  // `resource` is what the token is for, such as https://management.azure.com.
  AzureLogin& azure(const std::string& resource);

  [[nodiscard]] const LoginOptions& options() const { return options_; }

 private:
  HttpClient& http_;
  LoginOptions options_;
  std::optional<AwsLogin> aws_;
  std::optional<GoogleLogin> google_;
  std::map<std::string, AzureLogin> azure_by_resource_;
};

// The environment variables in which the clouds' tools expect a key or token.
const Strings& credential_variable_names();

}  // namespace train
