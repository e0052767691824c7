#pragma once

#include <optional>
#include <string>

#include "backends/common/kubernetes/client/kubeconfig.hpp"
#include "core/base/time.hpp"

namespace train::k8s {

// What proves who the user is: a bearer token, a client certificate and its key, or both.
struct Credential {
  std::string token;
  std::string certificate;
  std::string key;
  // When to get a new one. Nothing if it lasts until the server rejects it.
  std::optional<Time> expiry;
};

// Runs the program in the kubeconfig user's `exec` entry, such as kubelogin or gke-gcloud-auth-plugin.
// https://kubernetes.io/docs/reference/access-authn-authz/authentication/#client-go-credential-plugins
Credential run_exec_plugin(const Access& access);

}  // namespace train::k8s
