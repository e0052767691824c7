#pragma once

#include "core/backend/setting.hpp"

// Azure's settings that the Kubernetes backends have too, for AKS.
namespace train {

inline const Setting kVmSize{.name = "vm-size",
                             .placeholder = "SIZE",
                             .help = "The VM size to run on, such as Standard_NC8as_T4_v3",
                             .identifies = true};
inline const Setting kCopyStorageKey{
    .name = "copy-storage-key",
    .help = "Copy this machine's Azure storage key to the cluster or workspace, for mounting",
    .shape = Setting::Shape::toggle,
    .trust = Setting::Trust::user_only};

}  // namespace train
