#pragma once

#include <cstdint>
#include <string>

#include "backends/common/kubernetes/client/api.hpp"

// Questions about the cluster that a user may lack the permission to ask.
namespace train::k8s {

struct ObjectLookup {
  enum class Outcome : std::uint8_t { found, missing, forbidden };

  Outcome outcome = Outcome::missing;
  // Null unless it was found.
  Value object;

  [[nodiscard]] bool found() const { return outcome == Outcome::found; }
  [[nodiscard]] bool missing() const { return outcome == Outcome::missing; }
  [[nodiscard]] bool forbidden() const { return outcome == Outcome::forbidden; }
};

ObjectLookup look_up_object(Api& api, const Kind& kind, const std::string& name, bool metadata_only = false);

bool has_kueue(Api& api);

}  // namespace train::k8s
