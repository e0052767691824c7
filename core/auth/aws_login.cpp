#include "core/auth/aws_login.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/base/redaction.hpp"
#include "core/document/ini.hpp"
#include "core/document/json.hpp"
#include "core/document/xml.hpp"
#include "core/http/url.hpp"
#include "core/os/environment.hpp"
#include "core/os/files.hpp"
#include "core/os/paths.hpp"

namespace train {
namespace {

const char* profile_variable() { return environment_or("AWS_PROFILE").empty() ? "AWS_DEFAULT_PROFILE" : "AWS_PROFILE"; }

std::string profile_name() { return environment_or(profile_variable(), "default"); }

// The profile's settings from both of its files. The credentials file wins.
StringMap read_profile(const std::string& name) {
  const Path folder = home_folder() + "/.aws";
  const auto credentials_file = environment_or("AWS_SHARED_CREDENTIALS_FILE", folder / "credentials");
  const auto config_file = environment_or("AWS_CONFIG_FILE", folder / "config");
  const auto config_section = name == "default" ? name : "profile " + name;

  auto profile = read_ini_section(credentials_file, name);
  profile.merge(read_ini_section(config_file, config_section));
  if (profile.empty() && name != "default") {
    throw Error(ErrorKind::rejected, fmt::format("there is no AWS profile '{}'", name),
                fmt::format("fix or unset {}", profile_variable()));
  }
  return profile;
}

// Amazon's services and tools all give keys in this form.
AwsKeys keys_in(const Value& reply) {
  if (reply["AccessKeyId"].empty()) throw Error(ErrorKind::rejected, "the source of the AWS credentials gave no keys");

  // The metadata services have a name of their own for the session token.
  const char* session_key = reply.has("Token") ? "Token" : "SessionToken";
  return {.id = reply["AccessKeyId"].text(),
          .secret = reply["SecretAccessKey"].text(),
          .session = reply[session_key].text(),
          .expiry = parse_time(reply["Expiration"].text()).value_or(Time::max())};
}

AwsKeys keys_from_variables() {
  AwsKeys keys{.id = environment_or("AWS_ACCESS_KEY_ID"),
               .secret = environment_or("AWS_SECRET_ACCESS_KEY"),
               .session = environment_or("AWS_SESSION_TOKEN")};
  if (keys.secret.empty()) {
    throw Error(ErrorKind::rejected, "AWS_ACCESS_KEY_ID is set, but AWS_SECRET_ACCESS_KEY is not");
  }
  // `aws configure export-credentials` sets it.
  const auto expiry = parse_time(environment_or("AWS_CREDENTIAL_EXPIRATION"));
  if (expiry && !keys.session.empty()) keys.expiry = *expiry;
  return keys;
}

AwsKeys keys_from_tool(const Strings& command) {
  const auto output = ask_tool(command, "check the AWS profile " + profile_name());
  return keys_in(parse_json(output).value_or(Value()));
}

Response ask_metadata_service(HttpClient& http, Request request) {
  request.connection.direct = true;
  auto response = http.send(request);
  if (!response.ok()) throw reply_error(response, "cannot get keys from the metadata service");
  return response;
}

// Empty outside an ECS task or an EKS pod.
std::string container_credentials_url() {
  auto full_url = environment_or("AWS_CONTAINER_CREDENTIALS_FULL_URI");
  if (!full_url.empty()) return full_url;
  const auto path = environment_or("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
  return path.empty() ? "" : "http://169.254.170.2" + path;
}

// https://docs.aws.amazon.com/sdkref/latest/guide/feature-container-credentials.html
AwsKeys keys_of_container(HttpClient& http, const std::string& url) {
  const auto token_file = environment_or("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
  const auto token =
      token_file.empty() ? environment_or("AWS_CONTAINER_AUTHORIZATION_TOKEN") : read_secret_file(token_file);
  register_secret(token);
  return keys_in(ask_metadata_service(http, {.url = url, .headers = {{"authorization", token}}}).json());
}

// IMDSv2: open a session, ask for the name of the instance's role, then for that role's keys.
AwsKeys keys_of_instance(HttpClient& http) {
  const auto host = trim_trailing(environment_or("AWS_EC2_METADATA_SERVICE_ENDPOINT", "http://169.254.169.254"), '/');
  const auto session = ask_metadata_service(http, {.method = "PUT",
                                                   .url = host + "/latest/api/token",
                                                   .headers = {{"x-aws-ec2-metadata-token-ttl-seconds", "60"}}});
  const StringMap headers{{"x-aws-ec2-metadata-token", session.body}};

  const auto roles_url = host + "/latest/meta-data/iam/security-credentials/";
  const auto role = trim(ask_metadata_service(http, {.url = roles_url, .headers = headers}).body);
  return keys_in(ask_metadata_service(http, {.url = roles_url + url_encode(role), .headers = headers}).json());
}

}  // namespace

std::string aws_host(const std::string& service, const std::string& region) {
  // The partitions that have a domain of their own, by the start of their regions' names.
  static const StringMap kDomains{{"cn-", "amazonaws.com.cn"},
                                  {"eu-isoe-", "cloud.adc-e.uk"},
                                  {"us-iso-", "c2s.ic.gov"},
                                  {"us-isob-", "sc2s.sgov.gov"},
                                  {"us-isof-", "csp.hci.ic.gov"}};
  std::string domain = "amazonaws.com";
  for (const auto& [prefix, own_domain] : kDomains) {
    if (region.starts_with(prefix)) domain = own_domain;
  }
  return fmt::format("{}.{}.{}", service, region, domain);
}

AwsLogin::AwsLogin(HttpClient& http, const LoginOptions& options)
    : http_(http), instance_metadata_(options.instance_metadata), profile_(read_profile(profile_name())) {}

std::string AwsLogin::region() const {
  auto chosen = environment_or("AWS_REGION", environment_or("AWS_DEFAULT_REGION"));
  if (!chosen.empty()) return chosen;
  return profile_.contains("region") ? profile_.at("region") : "us-east-1";
}

std::string AwsLogin::endpoint(const std::string& service) const {
  const auto for_all_services = environment_or("AWS_ENDPOINT_URL", lookup(profile_, "endpoint_url"));
  return trim_trailing(environment_or("AWS_ENDPOINT_URL_" + upper(service), for_all_services), '/');
}

Connection AwsLogin::connection() const {
  const auto ca_bundle = environment_or("AWS_CA_BUNDLE", lookup(profile_, "ca_bundle"));
  if (ca_bundle.empty()) return {};
  return {.ca = read_file(ca_bundle, ErrorKind::usage)};
}

AwsKeys AwsLogin::keys() {
  const std::scoped_lock lock(mutex_);
  if (keys_ && !expires_soon(keys_->expiry, http_.clock())) return *keys_;

  auto fresh = fetch();
  register_secret(fresh.secret);
  register_secret(fresh.session);
  keys_ = fresh;
  return fresh;
}

bool AwsLogin::renew() {
  const std::scoped_lock lock(mutex_);
  if (keys_ && keys_->expiry == Time::max()) return false;
  keys_.reset();
  return true;
}

// https://docs.aws.amazon.com/STS/latest/APIReference/API_AssumeRoleWithWebIdentity.html
AwsKeys AwsLogin::from_web_identity() {
  const auto role = environment_or("AWS_ROLE_ARN");
  const auto body =
      encode_query({{"Action", "AssumeRoleWithWebIdentity"},
                    {"Version", "2011-06-15"},
                    {"RoleArn", role},
                    {"RoleSessionName", environment_or("AWS_ROLE_SESSION_NAME", "train")},
                    {"WebIdentityToken", read_secret_file(environment_or("AWS_WEB_IDENTITY_TOKEN_FILE"))}});
  auto url = endpoint("sts");
  if (url.empty()) url = "https://" + aws_host("sts", region());

  const auto response = http_.send({.method = "POST",
                                    .url = url + "/",
                                    .headers = {{"content-type", "application/x-www-form-urlencoded"}},
                                    .body = body,
                                    .connection = connection()});
  const auto reply = parse_xml(response.body);
  if (!response.ok()) throw reply_error(response, "cannot assume the role " + role, reply["Error"]["Message"].text());
  return keys_in(reply["AssumeRoleWithWebIdentityResult"]["Credentials"]);
}

AwsKeys AwsLogin::fetch() {
  if (!environment_or("AWS_ACCESS_KEY_ID").empty()) return keys_from_variables();
  if (!environment_or("AWS_WEB_IDENTITY_TOKEN_FILE").empty()) return from_web_identity();

  // Role chains, MFA and single sign-on are left to Amazon's own CLI.
  if (profile_.contains("role_arn") || profile_.contains("sso_account_id")) {
    return keys_from_tool({"aws", "configure", "export-credentials", "--profile", profile_name()});
  }
  if (profile_.contains("aws_access_key_id")) {
    return {.id = profile_.at("aws_access_key_id"),
            .secret = lookup(profile_, "aws_secret_access_key"),
            .session = lookup(profile_, "aws_session_token")};
  }
  if (profile_.contains("credential_process")) {
    return keys_from_tool({"/bin/sh", "-c", profile_.at("credential_process")});
  }

  if (!instance_metadata_) return {};
  const auto container_url = container_credentials_url();
  return container_url.empty() ? keys_of_instance(http_) : keys_of_container(http_, container_url);
}

}  // namespace train
