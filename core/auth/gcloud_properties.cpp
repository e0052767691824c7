#include "core/auth/gcloud_properties.hpp"

#include "core/document/document.hpp"
#include "core/document/ini.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"

namespace train {

std::string gcloud_folder() { return environment_or("CLOUDSDK_CONFIG", home_folder() + "/.config/gcloud"); }

std::string gcloud_property(const std::string& name, std::string configuration) {
  if (auto value = environment_or("CLOUDSDK_" + upper(replace_all(name, "/", "_"))); !value.empty()) return value;
  const auto active = gcloud_folder() + "/active_config";
  if (configuration.empty()) configuration = environment_or("CLOUDSDK_ACTIVE_CONFIG_NAME");
  if (configuration.empty()) configuration = is_regular_file(active) ? trim(read_text_file(active)) : "default";
  const auto parts = split(name, "/");
  return lookup(read_ini_section(gcloud_folder() + "/configurations/config_" + configuration, parts.at(0)),
                parts.at(1));
}

}  // namespace train
