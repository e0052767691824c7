#pragma once

#include "core/auth/login.hpp"

namespace train {

// A Microsoft Entra token for `resource`: from a service principal, a federated token, a managed identity or `az`.
class AzureLogin : public TokenLogin {
 public:
  AzureLogin(HttpClient& http, const LoginOptions& options, std::string resource)
      : http_(http), instance_metadata_(options.instance_metadata), resource_(std::move(resource)) {}

  [[nodiscard]] bool has_source() const;

 protected:
  Token fetch() override;

 private:
  Token as_application();
  Token as_managed_identity();

  HttpClient& http_;
  bool instance_metadata_;
  std::string resource_;
};

}  // namespace train
