#include "backends/vertex/settings.hpp"

#include <fmt/format.h>

#include "core/auth/gcloud_properties.hpp"
#include "core/os/environment.hpp"

namespace train::vertex {
namespace {

std::string default_project(const LoginOptions& login) {
  const auto project = gcloud_property("core/project", login.configuration);
  return project.empty() ? environment_or("GOOGLE_CLOUD_PROJECT") : project;
}

std::string default_region(const LoginOptions& login) {
  const auto region = gcloud_property("ai/region", login.configuration);
  return region.empty() ? gcloud_property("compute/region", login.configuration) : region;
}

// The name becomes part of a URL, so it may hold only letters, digits and `punctuation`.
std::string required_name(const SettingValues& values, const Setting& setting, const std::string& otherwise,
                          std::string_view punctuation) {
  auto name = values.require(setting, otherwise);
  if (!only_alnum_or(name, punctuation)) {
    throw usage_error(fmt::format("--{}: '{}' is not a valid name on Google Cloud", setting.name, name));
  }
  return name;
}

}  // namespace

Settings parse_settings(const SettingValues& values, const LoginOptions& login) {
  Settings settings;
  try {
    // A project may be scoped to a domain, as in example.com:project.
    settings.project = required_name(values, kProject, default_project(login), "-.:");
    settings.region = required_name(values, kRegion, default_region(login), "-");
  } catch (const Error& error) {
    settings.error = error;
  }
  return settings;
}

}  // namespace train::vertex
