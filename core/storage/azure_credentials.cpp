#include "core/storage/azure_credentials.hpp"

#include <fmt/format.h>

#include "core/base/redaction.hpp"
#include "core/base/text.hpp"
#include "core/http/url.hpp"
#include "core/os/environment.hpp"
#include "core/storage/azure_signing.hpp"

namespace train {
namespace {

// Its Name=value pairs, by lower-case name.
// https://learn.microsoft.com/en-us/azure/storage/common/storage-configure-connection-string
StringMap parse_connection_string(const std::string& text) {
  StringMap fields;
  for (const auto& pair : split(text, ";")) {
    const auto parts = split_once(pair, "=");
    if (parts) fields[lower(trim(parts->first))] = trim(parts->second);
  }
  return fields;
}

// The account is in the host name, or in the path for an emulator.
bool endpoint_names_account(const std::string& endpoint, const std::string& account) {
  return contains(endpoint, "/" + account + ".") || contains(endpoint + "/", "/" + account + "/");
}

std::string standard_endpoint(const Uri& uri, const std::string& suffix) {
  return fmt::format("https://{}.{}.{}", uri.account, azure_service_name(uri), suffix);
}

void apply_connection_string(const Uri& uri, AzureCredentials& credentials) {
  const auto fields = parse_connection_string(environment_or("AZURE_STORAGE_CONNECTION_STRING"));
  const auto endpoint = trim_trailing(lookup(fields, azure_service_name(uri) + "endpoint"), '/');

  // A connection string with a SAS need not have an AccountName.
  const bool is_for_this_account = fields.contains("accountname") ? fields.at("accountname") == uri.account
                                                                  : endpoint_names_account(endpoint, uri.account);
  if (!is_for_this_account) return;

  if (!endpoint.empty()) {
    credentials.endpoint = endpoint;
  } else if (fields.contains("endpointsuffix")) {
    credentials.endpoint = standard_endpoint(uri, fields.at("endpointsuffix"));
  }
  credentials.key = lookup(fields, "accountkey");
  credentials.sas = lookup(fields, "sharedaccesssignature");
}

// Reads PREFIX_ACCOUNT with PREFIX_KEY or PREFIX_SAS_TOKEN, unless an earlier source had credentials.
void apply_account_variables(const Uri& uri, const std::string& prefix, AzureCredentials& credentials) {
  const bool already_found = !credentials.key.empty() || !credentials.sas.empty();
  if (already_found || environment_or(prefix + "_ACCOUNT") != uri.account) return;

  credentials.key = environment_or(prefix + "_KEY");
  if (credentials.key.empty()) credentials.sas = environment_or(prefix + "_SAS_TOKEN");
}

}  // namespace

AzureCredentials find_azure_credentials(const Uri& uri) {
  AzureCredentials credentials{.endpoint = standard_endpoint(uri, uri.suffix)};
  apply_connection_string(uri, credentials);
  apply_account_variables(uri, "AZURE_STORAGE", credentials);
  apply_account_variables(uri, "AZURE_BATCHAI_STORAGE", credentials);
  if (!uri.query.empty()) credentials.sas = uri.query;
  if (credentials.sas.starts_with('?')) credentials.sas.erase(0, 1);

  register_secret(credentials.key);
  register_secret(lookup(decode_query(credentials.sas), "sig"));
  return credentials;
}

}  // namespace train
