#include "core/auth/google_login.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/auth/gcloud_properties.hpp"
#include "core/base/digest.hpp"
#include "core/base/error.hpp"
#include "core/base/redaction.hpp"
#include "core/document/document.hpp"
#include "core/document/json.hpp"
#include "core/http/url.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"
#include "core/os/process.hpp"

namespace train {
namespace {

constexpr const char* kCloudScope = "https://www.googleapis.com/auth/cloud-platform";
constexpr const char* kSupplyTokenHint = "put a token in CLOUDSDK_AUTH_ACCESS_TOKEN";

// The URL-safe alphabet with no padding, as a JWT requires.
std::string base64_url(std::string_view bytes) {
  auto text = to_base64(bytes);
  text = replace_all(text, "+", "-");
  text = replace_all(text, "/", "_");
  return trim_trailing(text, '=');
}

// The JWT that a service account exchanges for a token:
// https://developers.google.com/identity/protocols/oauth2/service-account#authorizingrequests
std::string signed_assertion(const Value& file, const std::string& token_url, Time now) {
  constexpr std::int64_t kLifetimeSeconds = 3600;
  const std::int64_t issued_at = std::chrono::floor<Seconds>(now.time_since_epoch()).count();
  const Map header{{"alg", "RS256"}, {"typ", "JWT"}, {"kid", file["private_key_id"].text()}};
  const Map claims{{"iss", file["client_email"]},
                   {"scope", kCloudScope},
                   {"aud", token_url},
                   {"iat", issued_at},
                   {"exp", issued_at + kLifetimeSeconds}};

  const auto text = base64_url(to_json(header)) + "." + base64_url(to_json(claims));
  return text + "." + base64_url(sign_rs256(file["private_key"].text(), text));
}

}  // namespace

GoogleLogin::GoogleLogin(HttpClient& http, LoginOptions options)
    : TokenLogin(http.clock()), http_(http), options_(std::move(options)) {}

void GoogleLogin::authorize(Request& request) {
  TokenLogin::authorize(request);
  const auto project = quota_project();
  if (!project.empty()) request.headers["x-goog-user-project"] = project;
}

std::string GoogleLogin::quota_project() {
  const std::scoped_lock lock(quota_project_mutex_);
  if (quota_project_) return *quota_project_;
  return quota_project_.emplace(find_quota_project());
}

// https://cloud.google.com/docs/quotas/set-quota-project
std::string GoogleLogin::find_quota_project() const {
  auto chosen = options_.billing_project;
  if (chosen.empty()) chosen = environment_or("GOOGLE_CLOUD_QUOTA_PROJECT");
  if (chosen.empty()) chosen = gcloud_property("billing/quota_project", options_.configuration);

  // gcloud has three values that name no project. With the last, it does without one where that is refused.
  if (chosen == "CURRENT_PROJECT") return gcloud_property("core/project", options_.configuration);
  if (chosen == "LEGACY" || chosen == "CURRENT_PROJECT_WITH_FALLBACK") return {};
  if (!chosen.empty()) return chosen;

  // The file's project is for the file's own account. One that it impersonates may have no permission to use it.
  if (!accounts_to_impersonate().empty()) return {};
  return credentials()["quota_project_id"].text();
}

bool GoogleLogin::is_explicit() const {
  return !supplied_token().empty() || !environment_or("GOOGLE_APPLICATION_CREDENTIALS").empty() ||
         options_.instance_metadata;
}

bool GoogleLogin::has_source() const {
  return is_explicit() || !credentials().is_null() || find_program("gcloud").has_value();
}

std::string GoogleLogin::supplied_token() const {
  if (!options_.access_token_file.empty()) return read_secret_file(options_.access_token_file);

  auto token = environment_or("CLOUDSDK_AUTH_ACCESS_TOKEN");
  if (!token.empty()) return token;

  const auto file = gcloud_property("auth/access_token_file", options_.configuration);
  return file.empty() ? "" : read_secret_file(file);
}

Value GoogleLogin::credentials() const {
  // --account names one of gcloud's own logins.
  if (!options_.account.empty() || !supplied_token().empty()) return {};

  const auto named_file = environment_or("GOOGLE_APPLICATION_CREDENTIALS",
                                         gcloud_property("auth/credential_file_override", options_.configuration));
  if (!named_file.empty()) return read_document(named_file);

  const auto default_file = Path(gcloud_folder()) / "application_default_credentials.json";
  return is_file(default_file) ? read_document(default_file) : Value();
}

std::string GoogleLogin::endpoint(const std::string& api, const std::string& otherwise) const {
  const auto chosen = gcloud_property("api_endpoint_overrides/" + api, options_.configuration);
  return chosen.empty() ? otherwise : parse_url(chosen).origin();
}

Token GoogleLogin::fetch() {
  auto token = own_token();
  for (const auto& account : accounts_to_impersonate()) {
    const auto origin = endpoint("iamcredentials", "https://iamcredentials.googleapis.com");
    const auto url =
        fmt::format("{}/v1/projects/-/serviceAccounts/{}:generateAccessToken", origin, url_encode(account, "@"));
    token = impersonate(token, url);
  }
  return token;
}

Token GoogleLogin::own_token() {
  const auto supplied = supplied_token();
  if (!supplied.empty()) return {.text = supplied};

  const auto file = credentials();
  if (!file.is_null()) return from_credentials(file);
  if (options_.instance_metadata) return from_metadata_server();
  if (!has_source()) throw Error(ErrorKind::rejected, "there is no Google login", kGoogleLoginHint);
  return from_gcloud();
}

Token GoogleLogin::from_credentials(const Value& file) {
  const auto& type = file["type"].text();
  const auto token_url = file.has("token_uri") ? file["token_uri"].text() : "https://oauth2.googleapis.com/token";
  if (type == "authorized_user") {
    return request_token(http_, {.url = token_url},
                         {{"grant_type", "refresh_token"},
                          {"client_id", file["client_id"].text()},
                          {"client_secret", file["client_secret"].text()},
                          {"refresh_token", file["refresh_token"].text()}});
  }
  if (type == "service_account") {
    return request_token(http_, {.url = token_url},
                         {{"grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"},
                          {"assertion", signed_assertion(file, token_url, http_.clock().now())}});
  }

  // The other two types get a first token, and may then use it to act as a service account.
  Token token;
  if (type == "external_account") {
    token = from_external_account(file);
  } else if (type == "impersonated_service_account") {
    token = from_credentials(file["source_credentials"]);
  } else {
    throw Error(ErrorKind::rejected, fmt::format("train cannot use Google credentials of the type '{}'", type),
                kSupplyTokenHint);
  }
  const auto& impersonation_url = file["service_account_impersonation_url"].text();
  return impersonation_url.empty() ? token : impersonate(token, impersonation_url, file["delegates"]);
}

// Workload identity federation exchanges another issuer's token for one of Google's: https://google.aip.dev/auth/4117
Token GoogleLogin::from_external_account(const Value& file) {
  const auto& source = file["credential_source"];
  const auto& format = source["format"];
  auto subject_token = read_external_token(source);
  if (format["type"].text() == "json") {
    const auto document = parse_json(subject_token).value_or(Value());
    subject_token = document[format["subject_token_field_name"].text()].text();
  }

  StringMap form{{"grant_type", "urn:ietf:params:oauth:grant-type:token-exchange"},
                 {"audience", file["audience"].text()},
                 {"scope", kCloudScope},
                 {"requested_token_type", "urn:ietf:params:oauth:token-type:access_token"},
                 {"subject_token", subject_token},
                 {"subject_token_type", file["subject_token_type"].text()}};
  // A workforce pool belongs to no project, so the exchange needs one to charge.
  const auto& user_project = file["workforce_pool_user_project"];
  if (!user_project.empty()) form["options"] = to_json(Map{{"userProject", user_project}});
  return request_token(http_, {.url = file["token_url"].text()}, form);
}

std::string GoogleLogin::read_external_token(const Value& source) {
  if (source.has("file")) return read_secret_file(source["file"].text());

  // An AWS source has a URL too, but requires a signed request.
  const bool is_aws = source.has("environment_id");
  if (!source.has("url") || is_aws) {
    throw Error(ErrorKind::rejected, "train reads external credentials only from a file or a URL", kSupplyTokenHint);
  }

  const auto& url = source["url"].text();
  const bool is_link_local = parse_url(url).host.starts_with("169.254.");
  if (is_link_local && !options_.instance_metadata) {
    throw Error(ErrorKind::rejected, "the Google credentials require this machine's metadata service",
                "allow that with --instance-metadata");
  }

  const auto response =
      http_.send({.url = url, .headers = source["headers"].text_map(), .connection = {.direct = is_link_local}});
  if (!response.ok())
    throw reply_error(response, "cannot get the subject token for Google's external account credentials");
  return trim(response.body);
}

Token GoogleLogin::from_metadata_server() {
  const auto host = with_scheme(environment_or("GCE_METADATA_HOST", "metadata.google.internal"), "http");
  return request_token(http_, {.url = host + "/computeMetadata/v1/instance/service-accounts/default/token",
                               .headers = {{"metadata-flavor", "Google"}},
                               .connection = {.direct = true}});
}

Token GoogleLogin::from_gcloud() {
  Strings command{"gcloud", "auth", "print-access-token"};
  if (!options_.account.empty()) command.push_back("--account=" + options_.account);
  if (!options_.configuration.empty()) command.push_back("--configuration=" + options_.configuration);
  const auto token = ask_tool(command, kGoogleLoginHint);

  // gcloud does not say when the token expires, so it is asked again soon.
  return {.text = token, .expiry = http_.clock().now() + std::chrono::minutes(5)};
}

Strings GoogleLogin::accounts_to_impersonate() const {
  if (!options_.impersonate.empty()) return split(options_.impersonate, ",");

  // gcloud has already applied its own property to a token that it printed.
  const bool token_is_from_gcloud = !is_explicit() && credentials().is_null();
  if (token_is_from_gcloud) return {};

  const auto accounts = gcloud_property("auth/impersonate_service_account", options_.configuration);
  return accounts.empty() ? Strings() : split(accounts, ",");
}

Token GoogleLogin::impersonate(const Token& source, const std::string& url, const Value& delegates) {
  register_secret(source.text);
  Value request = Map{{"scope", Strings{kCloudScope}}};
  request.set_unless_empty("delegates", delegates);
  const auto body = to_json(request);
  const auto response =
      http_.send({.method = "POST",
                  .url = url,
                  .headers = {{"authorization", "Bearer " + source.text}, {"content-type", "application/json"}},
                  .body = body});
  if (!response.ok()) {
    throw google_error(response, "cannot impersonate the service account",
                       "that requires the role Service Account Token Creator");
  }

  const auto reply = response.json();
  const auto assumed_expiry = http_.clock().now() + std::chrono::minutes(10);
  return {.text = reply["accessToken"].text(),
          .expiry = parse_time(reply["expireTime"].text()).value_or(assumed_expiry)};
}

}  // namespace train
