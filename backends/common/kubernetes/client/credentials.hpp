#pragma once

#include <optional>
#include <string>

#include "backends/common/kubernetes/client/kubeconfig.hpp"
#include "core/base/time.hpp"

namespace train::k8s {

// Logs in as a kubeconfig's user: by token, token file, password, client certificate or exec plugin.
class Credentials : public Authorizer {
 public:
  // `access` must outlive this.
  explicit Credentials(const Access& access) : access_(access) {}
  void authorize(Request& request) override;
  bool renew() override;

 private:
  [[nodiscard]] bool uses_plugin() const;
  void load();
  void run_plugin();

  const Access& access_;
  bool loaded_ = false;
  std::optional<Time> expiry_;
  std::string token_;
  std::string certificate_;
  std::string key_;
};

}  // namespace train::k8s
