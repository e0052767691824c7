#pragma once

#include <mutex>

#include "backends/common/kubernetes/client/exec_plugin.hpp"
#include "backends/common/kubernetes/client/kubeconfig.hpp"
#include "backends/common/kubernetes/client/oidc.hpp"
#include "core/backend/context.hpp"
#include "core/http/client.hpp"

namespace train::k8s {

// Logs in as a kubeconfig's user: by token, token file, password, client certificate, OIDC or exec plugin.
// Nothing is read or run before the first request.
class Credentials : public Authorizer {
 public:
  // Both must outlive this.
  Credentials(const Access& access, Context& context)
      : access_(access), clock_(context.clock), oidc_(access, context) {}

  void authorize(Request& request) override;
  bool renew() override;

 private:
  [[nodiscard]] bool uses_plugin() const;
  [[nodiscard]] bool needs_loading() const;
  Credential load();

  const Access& access_;
  const Clock& clock_;
  OidcLogin oidc_;
  std::mutex mutex_;
  Credential credential_;
  bool loaded_ = false;
};

}  // namespace train::k8s
