#include "core/auth/aws_login.hpp"

#include <fmt/format.h>

#include "core/base/redaction.hpp"
#include "core/document/ini.hpp"
#include "core/document/json.hpp"
#include "core/document/xml.hpp"
#include "core/http/url.hpp"
#include "core/os/environment.hpp"
#include "core/os/real_clock.hpp"

namespace train {
namespace {

std::string profile_name() { return environment_or("AWS_PROFILE", "default"); }

// Amazon's services and tools all give keys in this form.
AwsKeys keys_in(const Value& reply) {
  if (reply["AccessKeyId"].empty()) throw Error(ErrorKind::rejected, "the source of the AWS credentials gave no keys");
  return {reply["AccessKeyId"].text(), reply["SecretAccessKey"].text(),
          reply[reply.has("Token") ? "Token" : "SessionToken"].text(),
          parse_time(reply["Expiration"].text()).value_or(Time::max())};
}

AwsKeys keys_from_tool(const Strings& command) {
  return keys_in(parse_json(ask_tool(command, "check the AWS profile " + profile_name())).value_or(Value()));
}

}  // namespace

AwsLogin::AwsLogin(HttpClient& http, const LoginOptions& options)
    : http_(http), instance_metadata_(options.instance_metadata) {
  const auto name = profile_name();
  const auto folder = home_folder() + "/.aws";
  profile_ = read_ini_section(environment_or("AWS_SHARED_CREDENTIALS_FILE", folder + "/credentials"), name);
  profile_.merge(read_ini_section(environment_or("AWS_CONFIG_FILE", folder + "/config"),
                                  name == "default" ? name : "profile " + name));
  if (profile_.empty() && name != "default")
    throw Error(ErrorKind::rejected, fmt::format("there is no AWS profile '{}'", name), "correct AWS_PROFILE");
}

std::string AwsLogin::region() const {
  return environment_or(
      "AWS_REGION",
      environment_or("AWS_DEFAULT_REGION", profile_.contains("region") ? profile_.at("region") : "us-east-1"));
}

std::string AwsLogin::endpoint(const std::string& service) const {
  return trim_trailing(environment_or("AWS_ENDPOINT_URL_" + upper(service),
                                      environment_or("AWS_ENDPOINT_URL", lookup(profile_, "endpoint_url"))),
                       '/');
}

AwsKeys AwsLogin::keys() {
  const std::scoped_lock lock(mutex_);
  if (!keys_ || real_clock().now() + Seconds(60) > keys_->expiry) {
    keys_ = fetch();
    register_secret(keys_->secret);
    register_secret(keys_->session);
  }
  return *keys_;
}

bool AwsLogin::renew() {
  const std::scoped_lock lock(mutex_);
  if (keys_ && keys_->expiry == Time::max()) return false;
  keys_.reset();
  return true;
}

AwsKeys AwsLogin::assume_role() {
  const auto body =
      encode_query({{"Action", "AssumeRoleWithWebIdentity"},
                    {"Version", "2011-06-15"},
                    {"RoleArn", environment_or("AWS_ROLE_ARN")},
                    {"RoleSessionName", environment_or("AWS_ROLE_SESSION_NAME", "train")},
                    {"WebIdentityToken", read_secret_file(environment_or("AWS_WEB_IDENTITY_TOKEN_FILE"))}});
  const auto url = endpoint("sts").empty() ? fmt::format("https://sts.{}.amazonaws.com", region()) : endpoint("sts");
  const auto response = http_.send({"POST", url + "/", {{"content-type", "application/x-www-form-urlencoded"}}, body});
  const auto reply = parse_xml(response.body);
  if (!response.ok())
    throw reply_error(response, "cannot assume the role " + environment_or("AWS_ROLE_ARN"),
                      reply["Error"]["Message"].text());
  return keys_in(reply["AssumeRoleWithWebIdentityResult"]["Credentials"]);
}

AwsKeys AwsLogin::from_metadata() {
  const auto ask = [&](const char* method, const std::string& url, const StringMap& headers) {
    const auto response =
        http_.send({.method = method, .url = url, .headers = headers, .connection = {.direct = true}});
    if (!response.ok()) throw reply_error(response, "cannot get keys from the metadata service");
    return response;
  };
  const auto relative = environment_or("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
  if (const auto url = environment_or("AWS_CONTAINER_CREDENTIALS_FULL_URI",
                                      relative.empty() ? "" : "http://169.254.170.2" + relative);
      !url.empty()) {
    const auto file = environment_or("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
    return keys_in(ask("GET", url,
                       {{"authorization",
                         file.empty() ? environment_or("AWS_CONTAINER_AUTHORIZATION_TOKEN") : read_secret_file(file)}})
                       .json());
  }
  const auto host = trim_trailing(environment_or("AWS_EC2_METADATA_SERVICE_ENDPOINT", "http://169.254.169.254"), '/');
  const StringMap session{
      {"x-aws-ec2-metadata-token",
       ask("PUT", host + "/latest/api/token", {{"x-aws-ec2-metadata-token-ttl-seconds", "60"}}).body}};
  const auto roles = host + "/latest/meta-data/iam/security-credentials/";
  return keys_in(ask("GET", roles + url_encode(trim(ask("GET", roles, session).body)), session).json());
}

AwsKeys AwsLogin::fetch() {
  if (AwsKeys keys{environment_or("AWS_ACCESS_KEY_ID"), environment_or("AWS_SECRET_ACCESS_KEY"),
                   environment_or("AWS_SESSION_TOKEN")};
      !keys.id.empty()) {
    if (keys.secret.empty())
      throw Error(ErrorKind::rejected, "AWS_ACCESS_KEY_ID is set, but AWS_SECRET_ACCESS_KEY is not");
    return keys;
  }
  if (!environment_or("AWS_WEB_IDENTITY_TOKEN_FILE").empty()) return assume_role();
  if (profile_.contains("role_arn") || profile_.contains("sso_account_id")) {
    return keys_from_tool({"aws", "configure", "export-credentials", "--profile", profile_name()});
  }
  if (profile_.contains("aws_access_key_id")) {
    return {profile_.at("aws_access_key_id"), lookup(profile_, "aws_secret_access_key"),
            lookup(profile_, "aws_session_token")};
  }
  if (profile_.contains("credential_process"))
    return keys_from_tool({"/bin/sh", "-c", profile_.at("credential_process")});
  return instance_metadata_ ? from_metadata() : AwsKeys();
}

}  // namespace train
