#include "backends/ffdl/settings.hpp"

#include "core/base/error.hpp"
#include "core/http/url.hpp"
#include "core/os/environment.hpp"

namespace train::ffdl {
namespace {

// The variables are those of FfDL's own command line, where a login in the URL wins too.
Server parse_server(const SettingValues& values) {
  const auto url = parse_url(with_scheme(values.require(kUrl, environment_or("DLAAS_URL")), "http"));
  auto login = url.user + ":" + url.password;
  if (url.user.empty() && url.password.empty()) {
    login = values.require(kUser, environment_or("DLAAS_USERNAME")) + ":" + environment_or("DLAAS_PASSWORD");
  }

  // In Basic authentication, the user name ends at the first colon.
  const auto [user, password] = cut(login, ":");
  // FfDL reads the user from a header of the form KEY=VALUE;KEY=VALUE.
  if (user.find_first_of("=;") != std::string::npos) throw usage_error("an FfDL user name cannot contain = or ;");
  return {.url = url.origin() + trim_trailing(url.path, '/'), .user = user, .password = password};
}

std::string parse_storage_endpoint(const SettingValues& values) {
  return values.require(kStorageEndpoint, environment_or("AWS_ENDPOINT_URL_S3", environment_or("AWS_ENDPOINT_URL")));
}

}  // namespace

std::vector<const Setting*> declared_settings() { return {&kUrl, &kUser, &kStorageEndpoint}; }

Settings parse_settings(const SettingValues& values) {
  return {.server = defer_error([&] { return parse_server(values); }),
          .storage_endpoint = defer_error([&] { return parse_storage_endpoint(values); }),
          .access_key = values.get(kAccessKeyInFile),
          .secret_key = values.get(kSecretKeyInFile)};
}

}  // namespace train::ffdl
