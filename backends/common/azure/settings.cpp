#include "backends/common/azure/settings.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/document/document.hpp"
#include "core/document/ini.hpp"
#include "core/http/url.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"
#include "core/spec/names.hpp"

namespace train::azure {
namespace {

Path az_config_folder() { return environment_or("AZURE_CONFIG_DIR", Path(home_folder()) / ".azure"); }

std::string default_subscription() {
  auto from_variable = environment_or("AZURE_SUBSCRIPTION_ID");
  if (!from_variable.empty()) return from_variable;

  const Path profile = az_config_folder() / "azureProfile.json";
  if (!is_file(profile)) return {};
  return read_document(profile)["subscriptions"].find("isDefault", "true")["id"].text();
}

// A name becomes part of a URL's path, so it must not be able to lead to another resource.
std::string require_name(const SettingValues& values, const Setting& setting, const std::string& fallback = {}) {
  auto name = values.require(setting, fallback);
  if (!only_alnum_or(name, "-_.()") || name.ends_with('.')) {
    throw usage_error(fmt::format("--{}: '{}' is not a valid Azure name", setting.name, name),
                      "use letters, digits, - and _");
  }
  return name;
}

// The files of `az` are read only if the flag is absent, so that a damaged one is no obstacle.
std::string require_name_or_az_default(const SettingValues& values, const Setting& setting, const std::string& az_key) {
  return require_name(values, setting, values.has(setting) ? "" : az_default(az_key));
}

}  // namespace

std::string az_default(const std::string& key) {
  const auto configured = read_ini_section(az_config_folder() / "config", "defaults");
  return environment_or("AZURE_DEFAULTS_" + upper(key), lookup(configured, key));
}

std::string parse_endpoint(const SettingValues& values) {
  return parse_url(values.get(kEndpoint, "https://management.azure.com")).origin();
}

std::string parse_provider_path(const SettingValues& values, std::string_view provider) {
  const auto subscription =
      require_name(values, kSubscription, values.has(kSubscription) ? "" : default_subscription());
  const auto group = require_name_or_az_default(values, kResourceGroup, "group");
  return fmt::format("/subscriptions/{}/resourceGroups/{}/providers/{}", subscription, group, provider);
}

std::string parse_workspace(const SettingValues& values) {
  return require_name_or_az_default(values, kWorkspace, "workspace");
}

std::string parse_experiment(const SettingValues& values) { return require_name(values, kExperiment, "train"); }

std::string parse_cluster(const SettingValues& values) { return require_name(values, kCluster); }

std::vector<StoreName> parse_store_names(const SettingValues& values, const Setting& setting) {
  std::vector<StoreName> names;
  for (const auto& entry : values.all(setting)) {
    // The last "=", because a URI's query may hold others.
    const auto equals = entry.rfind('=');
    if (equals == std::string::npos || !only_alnum_or(entry.substr(equals + 1), "-_./")) {
      throw usage_error(fmt::format("--{}: '{}' is not URI=NAME", setting.name, entry));
    }
    names.push_back({parse_uri(entry.substr(0, equals)).root(), entry.substr(equals + 1)});
  }
  return names;
}

std::string find_store_name(const std::vector<StoreName>& names, const Uri& uri) {
  for (const auto& [store, name] : names) {
    if (store.below(uri)) return name;
  }
  return {};
}

std::string resource_name(const std::string& job_name) {
  constexpr std::size_t kMaxLength = 64;
  const bool is_valid = job_name.size() <= kMaxLength && is_alnum(job_name[0]) && only_alnum_or(job_name, "-_");
  // Batch AI ignores case, so "Run" must not become the same resource as "run".
  const bool is_lower_case = lower(job_name) == job_name;
  return is_valid && is_lower_case ? job_name : dns_name(job_name, kMaxLength);
}

DataAccess data_access() {
  return {.mountable = {Uri::Kind::azure_files, Uri::Kind::azure_blob},
          .remedy = "copy the data to a share or container with `train cp`, and --map it there"};
}

}  // namespace train::azure
