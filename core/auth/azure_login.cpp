#include "core/auth/azure_login.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/base/error.hpp"
#include "core/base/redaction.hpp"
#include "core/document/json.hpp"
#include "core/http/url.hpp"
#include "core/os/environment.hpp"
#include "core/os/process.hpp"

namespace train {
namespace {

constexpr const char* kAzureLoginHint =
    "run `az login`, or set AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET; on a VM, pass "
    "--instance-metadata";

bool is_set(const char* variable) { return !environment_or(variable).empty(); }

bool has_service_principal() { return is_set("AZURE_CLIENT_SECRET") || is_set("AZURE_FEDERATED_TOKEN_FILE"); }

// App Service and Container Apps offer their managed identity in this way.
bool has_identity_endpoint() { return is_set("IDENTITY_ENDPOINT") && is_set("IDENTITY_HEADER"); }

// Azure ML's compute instances and Cloud Shell offer theirs at MSI_ENDPOINT, on this machine. Any other address there
// counts as a metadata service, which is asked only with the user's leave.
bool has_local_msi_endpoint() {
  return is_set("MSI_ENDPOINT") && parse_url(environment_or("MSI_ENDPOINT")).is_loopback();
}

}  // namespace

AzureLogin::AzureLogin(HttpClient& http, const LoginOptions& options, std::string resource)
    : TokenLogin(http.clock()),
      http_(http),
      instance_metadata_(options.instance_metadata),
      resource_(std::move(resource)) {}

bool AzureLogin::has_source() const {
  return has_service_principal() || has_identity_endpoint() || instance_metadata_ || find_program("az").has_value() ||
         has_local_msi_endpoint();
}

Token AzureLogin::fetch() {
  if (!has_source()) throw Error(ErrorKind::rejected, "there is no Azure login", kAzureLoginHint);
  if (has_service_principal()) return from_service_principal();
  if (has_identity_endpoint()) return from_identity_endpoint();
  if (instance_metadata_) return is_set("MSI_ENDPOINT") ? from_msi_endpoint() : from_instance_metadata();
  return from_cli_or_msi_endpoint();
}

// https://learn.microsoft.com/en-us/entra/identity-platform/v2-oauth2-client-creds-grant-flow
Token AzureLogin::from_service_principal() {
  for (const char* variable : {"AZURE_TENANT_ID", "AZURE_CLIENT_ID"}) {
    if (!is_set(variable)) {
      throw Error(ErrorKind::rejected, fmt::format("the Azure login is incomplete: {} is not set", variable));
    }
  }

  StringMap form{{"grant_type", "client_credentials"},
                 {"client_id", environment_or("AZURE_CLIENT_ID")},
                 {"scope", resource_ + "/.default"}};
  if (is_set("AZURE_CLIENT_SECRET")) {
    form["client_secret"] = environment_or("AZURE_CLIENT_SECRET");
  } else {
    // The file is rotated, so it is read anew for each token.
    form["client_assertion"] = read_secret_file(environment_or("AZURE_FEDERATED_TOKEN_FILE"));
    form["client_assertion_type"] = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
  }

  const auto authority = trim_trailing(environment_or("AZURE_AUTHORITY_HOST", "login.microsoftonline.com"), '/');
  const auto tenant = url_encode(environment_or("AZURE_TENANT_ID"));
  const auto url = fmt::format("{}/{}/oauth2/v2.0/token", with_scheme(authority, "https"), tenant);
  return request_token(http_, {.url = url}, form);
}

StringMap AzureLogin::managed_identity_query(const std::string& api_version) const {
  StringMap query{{"resource", resource_}, {"api-version", api_version}};
  // Chooses among the machine's user-assigned identities.
  if (is_set("AZURE_CLIENT_ID")) query["client_id"] = environment_or("AZURE_CLIENT_ID");
  return query;
}

Token AzureLogin::from_identity_endpoint() {
  const auto url = with_query(environment_or("IDENTITY_ENDPOINT"), managed_identity_query("2019-08-01"));
  const auto secret = environment_or("IDENTITY_HEADER");
  register_secret(secret);
  return request_token(http_, {.url = url, .headers = {{"x-identity-header", secret}}});
}

Token AzureLogin::from_msi_endpoint() {
  const auto url = environment_or("MSI_ENDPOINT");
  const auto secret = environment_or("MSI_SECRET");
  const bool is_cloud_shell = secret.empty();
  if (is_cloud_shell) {
    return request_token(http_, {.url = url, .headers = {{"metadata", "true"}}, .connection = {.direct = true}},
                         {{"resource", resource_}});
  }

  register_secret(secret);
  StringMap query{{"resource", resource_}, {"api-version", "2017-09-01"}};
  const auto client_id = environment_or("AZURE_CLIENT_ID", environment_or("DEFAULT_IDENTITY_CLIENT_ID"));
  if (!client_id.empty()) query["clientid"] = client_id;
  return request_token(
      http_, {.url = with_query(url, query), .headers = {{"secret", secret}}, .connection = {.direct = true}});
}

// A compute instance has MSI_ENDPOINT whether or not it has an identity, so a user's own `az login` comes first.
Token AzureLogin::from_cli_or_msi_endpoint() {
  if (!find_program("az")) return from_msi_endpoint();
  try {
    return from_cli();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::rejected || !has_local_msi_endpoint()) throw;
  }
  return from_msi_endpoint();
}

Token AzureLogin::from_instance_metadata() {
  const auto host = trim_trailing(environment_or("AZURE_POD_IDENTITY_AUTHORITY_HOST", "http://169.254.169.254"), '/');
  const auto url = with_query(host + "/metadata/identity/oauth2/token", managed_identity_query("2018-02-01"));
  return request_token(http_, {.url = url, .headers = {{"metadata", "true"}}, .connection = {.direct = true}});
}

Token AzureLogin::from_cli() {
  Strings command{"az", "account", "get-access-token", "--output", "json", "--resource", resource_};
  if (is_set("AZURE_TENANT_ID")) append(command, {"--tenant", environment_or("AZURE_TENANT_ID")});
  const auto reply = parse_json(ask_tool(command, kAzureLoginHint)).value_or(Value());
  if (reply["accessToken"].empty()) throw Error(ErrorKind::rejected, "`az` gave no token", kAzureLoginHint);

  // `az` promises five minutes, and its older releases give the expiry with no time zone.
  return {.text = reply["accessToken"].text(), .expiry = http_.clock().now() + std::chrono::minutes(5)};
}

}  // namespace train
