#pragma once

#include <memory>
#include <string>

#include "backends/common/kubernetes/client/api.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "core/storage/store.hpp"

namespace train::k8s {

// The files of a PVC, through a pod that lives no longer than the store. `api` must outlive it.
std::unique_ptr<Store> make_claim_store(Api& api, const Settings& settings, const std::string& claim);

}  // namespace train::k8s
