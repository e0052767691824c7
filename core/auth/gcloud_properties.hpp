#pragma once

#include <string>

namespace train {

// Where gcloud keeps its configurations and credentials.
std::string gcloud_folder();
// A property such as "core/project", from its CLOUDSDK_ variable or gcloud's configuration; "" if it is unset.
// An empty `configuration` means the active one.
std::string gcloud_property(const std::string& name, std::string configuration = {});

}  // namespace train
