#pragma once

#include <string>

#include "core/document/value.hpp"
#include "core/http/client.hpp"

namespace train::k8s {

// How to reach a cluster, and as whom.
struct Access {
  std::string context;
  // Without a trailing slash.
  std::string server;
  std::string name_space;
  Connection connection;
  // The kubeconfig's entries, with their paths made absolute.
  Value cluster;
  Value user;
};

// Which cluster the user means. Each is empty for kubectl's default.
struct ClusterChoice {
  std::string kubeconfig;
  std::string context;
  std::string name_space;
};

// By kubectl's rules, from the kubeconfigs or else from the pod that we run in.
Access load_access(const ClusterChoice& choice);

}  // namespace train::k8s
