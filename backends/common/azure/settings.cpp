#include "backends/common/azure/settings.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/document/document.hpp"
#include "core/document/ini.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"
#include "core/spec/names.hpp"

namespace train::azure {
namespace {

std::string az_folder() { return environment_or("AZURE_CONFIG_DIR", home_folder() + "/.azure"); }

std::string default_subscription() {
  const auto path = az_folder() + "/azureProfile.json";
  if (auto named = environment_or("AZURE_SUBSCRIPTION_ID"); !named.empty() || !is_regular_file(path)) return named;
  return read_document(path)["subscriptions"].find("isDefault", "true")["id"].text();
}

}  // namespace

std::string az_default(const std::string& key) {
  return environment_or("AZURE_DEFAULTS_" + upper(key),
                        lookup(read_ini_section(az_folder() + "/config", "defaults"), key));
}

std::string name_setting(const SettingValues& settings, const Setting& setting, const std::string& az_key,
                         const std::string& otherwise) {
  auto name = settings.require(setting, az_key.empty() || settings.has(setting) ? otherwise : az_default(az_key));
  if (!only_alnum_or(name, "-_.()") || name.ends_with('.'))
    throw usage_error(fmt::format("--{}: '{}' is not a name on Azure", setting.name, name),
                      "use letters, digits, - and _");
  return name;
}

std::string provider_path(const SettingValues& settings, std::string_view provider) {
  const auto subscription =
      name_setting(settings, kSubscription, "", settings.has(kSubscription) ? "" : default_subscription());
  return fmt::format("/subscriptions/{}/resourceGroups/{}/providers/{}", subscription,
                     name_setting(settings, kResourceGroup, "group"), provider);
}

std::string resource_name(const std::string& job_name) {
  constexpr std::size_t kLongest = 64;
  // Batch AI ignores case, so only a name in lower case can stay as it is.
  const bool is_fit = job_name.size() <= kLongest && is_alnum(job_name[0]) && only_alnum_or(job_name, "-_") &&
                      lower(job_name) == job_name;
  return is_fit ? job_name : dns_name(job_name, kLongest);
}

std::string name_for_store(const SettingValues& settings, const Setting& setting, const Uri& uri) {
  for (const auto& entry : settings.all(setting)) {
    const auto equals = entry.rfind('=');
    const auto name = entry.substr(equals + 1);
    if (equals == std::string::npos || !only_alnum_or(name, "-_./"))
      throw usage_error(fmt::format("--{}: '{}' is not URI=NAME", setting.name, entry));
    if (parse_uri(entry.substr(0, equals)).root().below(uri)) return name;
  }
  return {};
}

DataAccess data_access() {
  return {.mountable = {Uri::Kind::azure_files, Uri::Kind::azure_blob},
          .remedy = "copy the data to a share or container with `train cp`, and --map it there"};
}

}  // namespace train::azure
