#include "core/auth/google_login.hpp"

#include <fmt/format.h>

#include "core/auth/gcloud_properties.hpp"
#include "core/base/digest.hpp"
#include "core/document/document.hpp"
#include "core/document/json.hpp"
#include "core/http/url.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"
#include "core/os/process.hpp"
#include "core/os/real_clock.hpp"

namespace train {
namespace {

constexpr const char* kScope = "https://www.googleapis.com/auth/cloud-platform";
constexpr const char* kHowToLogIn =
    "run `gcloud auth login`, or set GOOGLE_APPLICATION_CREDENTIALS; on a VM, give --instance-metadata";

std::string base64_url(std::string_view bytes) {
  return trim_trailing(replace_all(replace_all(to_base64(bytes), "+", "-"), "/", "_"), '=');
}

std::string signed_assertion(const Value& file, const std::string& audience) {
  const std::int64_t time = std::chrono::floor<Seconds>(real_clock().now().time_since_epoch()).count();
  const auto text =
      base64_url(to_json(Map{{"alg", "RS256"}, {"typ", "JWT"}, {"kid", file["private_key_id"].text()}})) + "." +
      base64_url(to_json(Map{
          {"iss", file["client_email"]}, {"scope", kScope}, {"aud", audience}, {"iat", time}, {"exp", time + 3600}}));
  return text + "." + base64_url(sign_rs256(file["private_key"].text(), text));
}

}  // namespace

std::string google_endpoint(const std::string& api, const std::string& otherwise) {
  const auto chosen = gcloud_property("api_endpoint_overrides/" + api);
  return chosen.empty() ? otherwise : parse_url(chosen).origin();
}

Error google_error(const Response& response, std::string_view action, std::string hint) {
  const auto error = response.json()["error"];
  auto said = error["message"].text();
  for (const auto& detail : error["details"].items()) {
    for (const auto& violation : detail["fieldViolations"].items())
      said += fmt::format("; {}: {}", violation["field"].text(), violation["description"].text());
  }
  return reply_error(response, action, said, response.status == 401 ? kHowToLogIn : std::move(hint));
}

void GoogleLogin::authorize(Request& request) {
  TokenLogin::authorize(request);
  if (!options_.billing_project.empty()) request.headers["x-goog-user-project"] = options_.billing_project;
}

std::string GoogleLogin::given_token() const {
  if (!options_.access_token_file.empty()) return read_secret_file(options_.access_token_file);
  if (auto token = environment_or("CLOUDSDK_AUTH_ACCESS_TOKEN"); !token.empty()) return token;
  const auto file = gcloud_property("auth/access_token_file", options_.configuration);
  return file.empty() ? "" : read_secret_file(file);
}

bool GoogleLogin::is_explicit() const {
  return !given_token().empty() || !environment_or("GOOGLE_APPLICATION_CREDENTIALS").empty() ||
         options_.instance_metadata;
}

bool GoogleLogin::has_source() const { return is_explicit() || !credentials().is_null() || find_program("gcloud"); }

Value GoogleLogin::credentials() const {
  if (!options_.account.empty() || !given_token().empty()) return {};
  const auto named = environment_or("GOOGLE_APPLICATION_CREDENTIALS",
                                    gcloud_property("auth/credential_file_override", options_.configuration));
  const auto usual = gcloud_folder() + "/application_default_credentials.json";
  return !named.empty() ? read_document(named) : is_regular_file(usual) ? read_document(usual) : Value();
}

Token GoogleLogin::impersonate(const Token& source, const std::string& url) {
  const auto body = to_json(Map{{"scope", Strings{kScope}}});
  const auto response = http_.send(
      {"POST", url, {{"authorization", "Bearer " + source.text}, {"content-type", "application/json"}}, body});
  if (!response.ok())
    throw google_error(response, "cannot act as the service account",
                       "that takes the role Service Account Token Creator");
  const auto reply = response.json();
  return {reply["accessToken"].text(),
          parse_time(reply["expireTime"].text()).value_or(real_clock().now() + Seconds(600))};
}

// Workload identity federation: another issuer's token buys one of Google's.
Token GoogleLogin::exchange(const Value& file) {
  const auto& source = file["credential_source"];
  std::string subject;
  if (source.has("file")) {
    subject = read_secret_file(source["file"].text());
  } else if (source.has("url") && !source.has("environment_id")) {
    if (parse_url(source["url"].text()).host.starts_with("169.254.") && !options_.instance_metadata) {
      throw Error(ErrorKind::rejected, "the Google credentials would ask this machine's metadata service",
                  "allow that with --instance-metadata");
    }
    const auto response = http_.send({.url = source["url"].text(), .headers = source["headers"].text_map()});
    if (!response.ok()) throw reply_error(response, "cannot get the token that the Google credentials name");
    subject = trim(response.body);
  } else {
    throw Error(ErrorKind::rejected, "train reads external credentials only from a file or a URL",
                "put a token in CLOUDSDK_AUTH_ACCESS_TOKEN");
  }
  if (source["format"]["type"].text() == "json")
    subject = parse_json(subject).value_or(Value())[source["format"]["subject_token_field_name"].text()].text();
  return request_token(http_, {.url = file["token_url"].text()},
                       {{"grant_type", "urn:ietf:params:oauth:grant-type:token-exchange"},
                        {"audience", file["audience"].text()},
                        {"scope", kScope},
                        {"requested_token_type", "urn:ietf:params:oauth:token-type:access_token"},
                        {"subject_token", subject},
                        {"subject_token_type", file["subject_token_type"].text()}});
}

Token GoogleLogin::from_credentials(const Value& file) {
  const auto& type = file["type"].text();
  const auto url = file.has("token_uri") ? file["token_uri"].text() : "https://oauth2.googleapis.com/token";
  if (type == "authorized_user") {
    StringMap form{{"grant_type", "refresh_token"}};
    for (const auto* key : {"client_id", "client_secret", "refresh_token"}) form[key] = file[key].text();
    return request_token(http_, {.url = url}, form);
  }
  if (type == "service_account") {
    return request_token(
        http_, {.url = url},
        {{"grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"}, {"assertion", signed_assertion(file, url)}});
  }
  if (type != "external_account" && type != "impersonated_service_account") {
    throw Error(ErrorKind::rejected, fmt::format("train cannot use Google credentials of the type '{}'", type),
                "put a token in CLOUDSDK_AUTH_ACCESS_TOKEN");
  }
  auto token = type == "external_account" ? exchange(file) : from_credentials(file["source_credentials"]);
  const auto& account_url = file["service_account_impersonation_url"].text();
  return account_url.empty() ? token : impersonate(token, account_url);
}

Token GoogleLogin::own_token() {
  if (auto token = given_token(); !token.empty()) return {std::move(token)};
  if (const auto file = credentials(); !file.is_null()) return from_credentials(file);
  if (options_.instance_metadata) {
    const auto host = with_scheme(environment_or("GCE_METADATA_HOST", "metadata.google.internal"), "http");
    return request_token(http_, {.url = host + "/computeMetadata/v1/instance/service-accounts/default/token",
                                 .headers = {{"metadata-flavor", "Google"}},
                                 .connection = {.direct = true}});
  }
  if (!has_source()) throw Error(ErrorKind::rejected, "there is no Google login", kHowToLogIn);
  Strings command{"gcloud", "auth", "print-access-token"};
  if (!options_.account.empty()) command.push_back("--account=" + options_.account);
  if (!options_.configuration.empty()) command.push_back("--configuration=" + options_.configuration);
  return {ask_tool(command, kHowToLogIn), real_clock().now() + Seconds(300)};
}

Token GoogleLogin::fetch() {
  auto token = own_token();
  const bool gcloud_did_it = options_.impersonate.empty() && !is_explicit() && credentials().is_null();
  const auto chain = !options_.impersonate.empty() ? options_.impersonate
                     : gcloud_did_it               ? ""
                                     : gcloud_property("auth/impersonate_service_account", options_.configuration);
  for (const auto& account : chain.empty() ? Strings() : split(chain, ",")) {
    token = impersonate(token, fmt::format("{}/v1/projects/-/serviceAccounts/{}:generateAccessToken",
                                           google_endpoint("iamcredentials", "https://iamcredentials.googleapis.com"),
                                           url_encode(account, "@")));
  }
  return token;
}

}  // namespace train
