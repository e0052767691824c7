#pragma once

#include <optional>
#include <string>

#include "core/auth/login.hpp"
#include "core/backend/setting.hpp"
#include "core/base/error.hpp"

namespace train::vertex {

inline const Setting kProject{.name = "project",
                              .placeholder = "PROJECT",
                              .help = "The Google Cloud project (default: gcloud's)",
                              .locates = true};

// Where the jobs are. Only the service needs this.
struct Settings {
  std::string project;
  std::string region;
  // Why one of those is missing or not valid. It is thrown on connecting, so that a dry run still works.
  std::optional<Error> error;
};

// What the flags leave out comes from gcloud's configuration. `login` says which configuration.
Settings parse_settings(const SettingValues& values, const LoginOptions& login);

}  // namespace train::vertex
