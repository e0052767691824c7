#pragma once

#include <memory>

#include "backends/common/kubernetes/client/api.hpp"
#include "core/backend/search_notes.hpp"

namespace train::k8s {

// Each note is a ConfigMap, which the search's first one owns. `api` must outlive the result.
std::unique_ptr<SearchNotes> notes_in_config_maps(Api& api, const std::string& search_name);
// None for a user who may not list ConfigMaps.
Strings searches_in_namespace(Api& api);

}  // namespace train::k8s
