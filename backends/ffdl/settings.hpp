#pragma once

#include <string>
#include <vector>

#include "backends/common/deferred_setting.hpp"
#include "core/backend/setting.hpp"

namespace train::ffdl {

inline const Setting kUrl{.name = "ffdl-url",
                          .placeholder = "URL",
                          .help = "FfDL's REST API (default: $DLAAS_URL)",
                          .trust = Setting::Trust::user_only,
                          .locates = true};
inline const Setting kUser{.name = "ffdl-user",
                           .placeholder = "NAME",
                           .help = "The FfDL user who owns the jobs (default: $DLAAS_USERNAME)",
                           .trust = Setting::Trust::user_only,
                           .locates = true};
inline const Setting kStorageEndpoint{.name = "storage-endpoint",
                                      .placeholder = "URL",
                                      .help = "The S3 endpoint as FfDL's pods reach it (default: $AWS_ENDPOINT_URL)",
                                      .trust = Setting::Trust::user_only};
// No flag gives these two: they are the S3 keys in a manifest.yml.
inline const Setting kAccessKeyInFile{.name = "access-key-in-file"};
inline const Setting kSecretKeyInFile{.name = "secret-key-in-file"};

struct Server {
  // Without a login or a trailing slash.
  std::string url;
  std::string user;
  std::string password;
};

struct Settings {
  // A dry run does not need it.
  DeferredSetting<Server> server;
  // Only a submit or a dry run needs it.
  DeferredSetting<std::string> storage_endpoint;
  // Empty for the user's own.
  std::string access_key;
  std::string secret_key;
};

std::vector<const Setting*> declared_settings();
Settings parse_settings(const SettingValues& values);

}  // namespace train::ffdl
