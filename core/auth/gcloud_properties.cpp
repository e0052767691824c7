#include "core/auth/gcloud_properties.hpp"

#include "core/base/text.hpp"
#include "core/document/document.hpp"
#include "core/document/ini.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"

namespace train {
namespace {

std::string active_configuration() {
  auto chosen = environment_or("CLOUDSDK_ACTIVE_CONFIG_NAME");
  if (!chosen.empty()) return chosen;

  const auto file = Path(gcloud_folder()) / "active_config";
  return is_file(file) ? trim(read_text_file(file)) : "default";
}

}  // namespace

std::string gcloud_folder() { return environment_or("CLOUDSDK_CONFIG", home_folder() + "/.config/gcloud"); }

std::string gcloud_property(const std::string& name, std::string configuration) {
  auto from_variable = environment_or("CLOUDSDK_" + upper(replace_all(name, "/", "_")));
  if (!from_variable.empty()) return from_variable;

  if (configuration.empty()) configuration = active_configuration();
  const auto file = Path(gcloud_folder()) / "configurations" / ("config_" + configuration);
  const auto [section, key] = cut(name, "/");
  return lookup(read_ini_section(file, section), key);
}

}  // namespace train
