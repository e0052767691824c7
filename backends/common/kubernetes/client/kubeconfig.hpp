#pragma once

#include <string>

#include "core/backend/setting.hpp"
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

// By kubectl's rules, from the kubeconfigs or else from the pod that we run in.
Access load_access(const SettingValues& settings);

}  // namespace train::k8s
