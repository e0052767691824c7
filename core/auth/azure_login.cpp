#include "core/auth/azure_login.hpp"

#include <fmt/format.h>

#include "core/document/json.hpp"
#include "core/http/url.hpp"
#include "core/os/environment.hpp"
#include "core/os/process.hpp"
#include "core/os/real_clock.hpp"

namespace train {
namespace {

bool is_set(const char* name) { return !environment_or(name).empty(); }
bool has_application() { return is_set("AZURE_CLIENT_SECRET") || is_set("AZURE_FEDERATED_TOKEN_FILE"); }
bool has_identity_endpoint() { return is_set("IDENTITY_ENDPOINT") && is_set("IDENTITY_HEADER"); }

}  // namespace

bool AzureLogin::has_source() const {
  return has_application() || has_identity_endpoint() || instance_metadata_ || find_program("az");
}

Token AzureLogin::as_application() {
  for (const auto* name : {"AZURE_TENANT_ID", "AZURE_CLIENT_ID"}) {
    if (!is_set(name))
      throw Error(ErrorKind::rejected, fmt::format("the Azure login is incomplete: {} is not set", name));
  }
  StringMap form{{"grant_type", "client_credentials"},
                 {"client_id", environment_or("AZURE_CLIENT_ID")},
                 {"scope", resource_ + "/.default"}};
  if (is_set("AZURE_CLIENT_SECRET")) {
    form["client_secret"] = environment_or("AZURE_CLIENT_SECRET");
  } else {
    form["client_assertion"] = read_secret_file(environment_or("AZURE_FEDERATED_TOKEN_FILE"));
    form["client_assertion_type"] = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
  }
  const auto authority = trim_trailing(environment_or("AZURE_AUTHORITY_HOST", "login.microsoftonline.com"), '/');
  return request_token(http_,
                       {.url = fmt::format("{}/{}/oauth2/v2.0/token", with_scheme(authority, "https"),
                                           url_encode(environment_or("AZURE_TENANT_ID")))},
                       form);
}

Token AzureLogin::as_managed_identity() {
  StringMap query{{"resource", resource_}, {"api-version", has_identity_endpoint() ? "2019-08-01" : "2018-02-01"}};
  if (is_set("AZURE_CLIENT_ID")) query["client_id"] = environment_or("AZURE_CLIENT_ID");
  if (has_identity_endpoint()) {
    return request_token(http_, {.url = with_query(environment_or("IDENTITY_ENDPOINT"), query),
                                 .headers = {{"x-identity-header", environment_or("IDENTITY_HEADER")}}});
  }
  const auto host = trim_trailing(environment_or("AZURE_POD_IDENTITY_AUTHORITY_HOST", "http://169.254.169.254"), '/');
  return request_token(http_, {.url = with_query(host + "/metadata/identity/oauth2/token", query),
                               .headers = {{"metadata", "true"}},
                               .connection = {.direct = true}});
}

Token AzureLogin::fetch() {
  if (has_application()) return as_application();
  if (has_identity_endpoint() || instance_metadata_) return as_managed_identity();
  const std::string hint =
      "run `az login`, or set AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET; on a VM, give "
      "--instance-metadata";
  if (!has_source()) throw Error(ErrorKind::rejected, "there is no Azure login", hint);
  Strings command{"az", "account", "get-access-token", "--output", "json", "--resource", resource_};
  if (is_set("AZURE_TENANT_ID")) append(command, {"--tenant", environment_or("AZURE_TENANT_ID")});
  const auto reply = parse_json(ask_tool(command, hint)).value_or(Value());
  if (reply["accessToken"].empty()) throw Error(ErrorKind::rejected, "`az` gave no token", hint);
  // `az` promises five minutes, and its older releases give the expiry with no time zone.
  return {reply["accessToken"].text(), real_clock().now() + Seconds(300)};
}

}  // namespace train
