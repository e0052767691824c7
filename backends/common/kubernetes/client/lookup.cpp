#include "backends/common/kubernetes/client/lookup.hpp"

namespace train::k8s {

ObjectLookup look_up_object(Api& api, const Kind& kind, const std::string& name, bool metadata_only) {
  try {
    auto object = api.get(kind, name, metadata_only);
    if (!object) return {.outcome = ObjectLookup::Outcome::missing};
    return {.outcome = ObjectLookup::Outcome::found, .object = std::move(*object)};
  } catch (const ApiError& error) {
    if (!error.is_forbidden_or_missing()) throw;
    return {.outcome = ObjectLookup::Outcome::forbidden};
  }
}

bool has_kueue(Api& api) { return api.try_get("/apis/kueue.x-k8s.io").has_value(); }

}  // namespace train::k8s
