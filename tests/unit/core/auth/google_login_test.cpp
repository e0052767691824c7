#include "core/auth/google_login.hpp"

#include "core/base/digest.hpp"
#include "core/base/redaction.hpp"
#include "core/document/json.hpp"
#include "unit/core/auth/cloud_fixture.hpp"
#include "unit/core/auth/rsa_key.hpp"

namespace train {
namespace {

std::string user_credentials(const std::string& refresh_token) {
  return to_json(
      Map{{"type", "authorized_user"}, {"client_id", "id"}, {"client_secret", "pw"}, {"refresh_token", refresh_token}});
}

std::string decode_jwt_part(std::string part) {
  part = replace_all(replace_all(part, "-", "+"), "_", "/");
  part.append((4 - part.size() % 4) % 4, '=');
  return from_base64(part).value_or("");
}

struct GoogleFixture : CloudFixture {
  void use_credentials(const Value& file) const {
    set_variables({{"GOOGLE_APPLICATION_CREDENTIALS", sandbox.write("credentials.json", to_json(file))}});
  }

  void use_external_account(const Value& source) const {
    use_credentials(Map{{"type", "external_account"},
                        {"audience", "pool"},
                        {"subject_token_type", "jwt"},
                        {"token_url", "https://sts.test/token"},
                        {"credential_source", source}});
  }

  std::string token(const LoginOptions& options = {}) { return GoogleLogin(context.http, options).token(); }
};

}  // namespace

TEST_CASE_METHOD(GoogleFixture, "a Google token comes from the first source that is set up") {
  // Each step sets up one more source, which must win over all the earlier ones.
  transport.otherwise([](const SentRequest& request) {
    const auto source = request.body.empty() ? request.url : decode_query(request.body).at("refresh_token");
    return Response{.status = 200, .body = to_json(Map{{"access_token", "for " + source}})};
  });
  CHECK(refusal([&] { token(); }) ==
        "there is no Google login | run `gcloud auth login`, or set GOOGLE_APPLICATION_CREDENTIALS; on a VM, pass "
        "--instance-metadata");

  install_tool("gcloud", "from-gcloud");
  CHECK(token() == "from-gcloud");

  LoginOptions options{.instance_metadata = true};
  set_variables({{"GCE_METADATA_HOST", "instance.test"}});
  CHECK(token(options) == "for http://instance.test/computeMetadata/v1/instance/service-accounts/default/token");
  CHECK(sent(0).headers == StringMap{{"metadata-flavor", "Google"}});

  sandbox.write(".config/gcloud/application_default_credentials.json", user_credentials("adc"));
  CHECK(token(options) == "for adc");

  set_variables({{"CLOUDSDK_AUTH_CREDENTIAL_FILE_OVERRIDE", sandbox.write("a.json", user_credentials("over"))}});
  CHECK(token(options) == "for over");

  set_variables({{"GOOGLE_APPLICATION_CREDENTIALS", sandbox.write("b.json", user_credentials("named"))}});
  CHECK(token(options) == "for named");

  set_variables({{"CLOUDSDK_AUTH_ACCESS_TOKEN_FILE", sandbox.write("c", "from-property")}});
  CHECK(token(options) == "from-property");

  set_variables({{"CLOUDSDK_AUTH_ACCESS_TOKEN", "from-variable"}});
  CHECK(token(options) == "from-variable");

  options.access_token_file = sandbox.write("d", "from-flag");
  CHECK(token(options) == "from-flag");
}

TEST_CASE_METHOD(GoogleFixture, "--account asks gcloud, even if there is a credentials file") {
  sandbox.write(".config/gcloud/application_default_credentials.json", user_credentials("adc"));
  install_tool("gcloud", "from-gcloud");

  CHECK(token({.account = "me@lab.test", .configuration = "work"}) == "from-gcloud");
  CHECK(tool_calls() == "auth print-access-token --account=me@lab.test --configuration=work\n");
}

TEST_CASE_METHOD(GoogleFixture, "a service account signs a JWT that is dated by the clock") {
  const auto key = generate_rsa_key();
  use_credentials(Map{
      {"type", "service_account"}, {"client_email", "sa@lab.test"}, {"private_key_id", "k1"}, {"private_key", key}});
  reply_with_token("t");

  token();

  CHECK(sent(0).url == "https://oauth2.googleapis.com/token");
  CHECK(sent_form(0).at("grant_type") == "urn:ietf:params:oauth:grant-type:jwt-bearer");
  const auto parts = split(sent_form(0).at("assertion"), ".");
  REQUIRE(parts.size() == 3);
  const auto fields_of = [](const std::string& part) {
    return Response{.body = decode_jwt_part(part)}.json().text_map();
  };
  CHECK(fields_of(parts[0]) == StringMap{{"alg", "RS256"}, {"typ", "JWT"}, {"kid", "k1"}});
  CHECK(fields_of(parts[1]) == StringMap{{"iss", "sa@lab.test"},
                                         {"scope", "https://www.googleapis.com/auth/cloud-platform"},
                                         {"aud", "https://oauth2.googleapis.com/token"},
                                         {"iat", "1767225600"},
                                         {"exp", "1767229200"}});
  CHECK(to_hex(decode_jwt_part(parts[2])) == to_hex(sign_rs256(key, parts[0] + "." + parts[1])));
}

TEST_CASE_METHOD(GoogleFixture, "an external account exchanges a token from a file or a URL") {
  use_external_account(Map{{"file", sandbox.write("jwt", "file\n")}});
  reply_with_token("t");
  token();
  CHECK(sent(0).url == "https://sts.test/token");
  CHECK(sent_form(0).at("subject_token") == "file");

  use_external_account(Map{{"url", "https://issuer.test/jwt"},
                           {"headers", Map{{"x-proof", "yes"}}},
                           {"format", Map{{"type", "json"}, {"subject_token_field_name", "value"}}}});
  transport.reply_json(Map{{"value", "url"}});
  reply_with_token("t");
  token();
  CHECK(sent(1).headers == StringMap{{"x-proof", "yes"}});
  CHECK(sent_form(2).at("subject_token") == "url");
}

TEST_CASE_METHOD(GoogleFixture, "Google credentials that cannot be used are refused before any request") {
  use_external_account(Map{{"url", "http://169.254.0.1/jwt"}});
  CHECK(refusal([&] { token(); }) ==
        "the Google credentials require this machine's metadata service | allow that with --instance-metadata");

  use_external_account(Map{{"url", "https://issuer.test"}, {"environment_id", "aws1"}});
  CHECK(refusal([&] { token(); }).starts_with("train reads external credentials only from a file or a URL"));

  use_credentials(Map{{"type", "other"}});
  CHECK(refusal([&] { token(); }) ==
        "train cannot use Google credentials of the type 'other' | put a token in CLOUDSDK_AUTH_ACCESS_TOKEN");
  CHECK(transport.requests().empty());
}

TEST_CASE_METHOD(GoogleFixture, "each impersonated account's token is used to get the next one's") {
  set_variables({{"CLOUDSDK_AUTH_ACCESS_TOKEN", "own"}});
  transport.reply_json(Map{{"accessToken", "of-account-a"}});
  transport.reply_json(Map{{"accessToken", "of-b"}});

  CHECK(token({.impersonate = "a@lab.test,b@lab.test"}) == "of-b");
  CHECK(sent(0).url ==
        "https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts/a@lab.test:generateAccessToken");
  CHECK(sent(0).headers.at("authorization") == "Bearer own");
  CHECK(sent(1).headers.at("authorization") == "Bearer of-account-a");
  CHECK(redact("of-account-a") == "***");
}

TEST_CASE_METHOD(GoogleFixture, "gcloud's impersonation property applies to every token but gcloud's own") {
  set_variables({{"CLOUDSDK_AUTH_IMPERSONATE_SERVICE_ACCOUNT", "a@lab.test"}});
  install_tool("gcloud", "from-gcloud");
  CHECK(token() == "from-gcloud");

  set_variables({{"CLOUDSDK_AUTH_ACCESS_TOKEN", "own"}});
  transport.reply_json(Map{{"error", Map{{"message", "Denied."}}}}, 403);
  CHECK(refusal([&] { token(); }) ==
        "cannot impersonate the service account: Denied. (HTTP 403) | that requires the role Service Account Token "
        "Creator");
}

TEST_CASE_METHOD(GoogleFixture, "the chosen configuration's endpoint override replaces an API's origin") {
  const auto endpoint = [&](const std::string& configuration) {
    return GoogleLogin(context.http, {.configuration = configuration}).endpoint("storage", "https://usual.test");
  };
  sandbox.write(".config/gcloud/configurations/config_lab", "[api_endpoint_overrides]\nstorage = https://lab.test/\n");
  CHECK(endpoint("") == "https://usual.test");
  CHECK(endpoint("lab") == "https://lab.test");

  set_variables({{"CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE", "https://private.test:8443/storage/v1/"}});
  CHECK(endpoint("lab") == "https://private.test:8443");
}

TEST_CASE_METHOD(GoogleFixture, "--billing-project is sent beside the token") {
  set_variables({{"CLOUDSDK_AUTH_ACCESS_TOKEN", "own"}});
  Request request;

  GoogleLogin(context.http, {.billing_project = "payer"}).authorize(request);

  CHECK(request.headers == StringMap{{"authorization", "Bearer own"}, {"x-goog-user-project", "payer"}});
}

TEST_CASE_METHOD(GoogleFixture, "the quota project comes from the first source that names one") {
  transport.otherwise([](const SentRequest&) {
    return Response{.status = 200, .body = R"({"access_token": "t", "accessToken": "t"})"};
  });
  const auto quota_project = [&](const LoginOptions& options = {}) {
    Request request;
    GoogleLogin(context.http, options).authorize(request);
    return lookup(request.headers, "x-goog-user-project");
  };

  use_credentials(Map{{"type", "authorized_user"}, {"quota_project_id", "of-file"}});
  CHECK(quota_project() == "of-file");
  CHECK(quota_project({.impersonate = "a@lab.test"}).empty());

  const StringMap by_property{{"of-gcloud", "of-gcloud"}, {"CURRENT_PROJECT", "current"}, {"LEGACY", ""}};
  for (const auto& [property, expected] : by_property) {
    sandbox.write(".config/gcloud/configurations/config_default",
                  "[core]\nproject = current\n[billing]\nquota_project = " + property + "\n");
    CHECK(quota_project() == expected);
  }

  set_variables({{"GOOGLE_CLOUD_QUOTA_PROJECT", "of-variable"}});
  CHECK(quota_project() == "of-variable");
  CHECK(quota_project({.billing_project = "of-flag"}) == "of-flag");
}

TEST_CASE_METHOD(GoogleFixture, "a credentials file's delegates and workforce project are passed on") {
  const Map workforce_user{{"type", "external_account"},
                           {"token_url", "https://sts.test/token"},
                           {"workforce_pool_user_project", "payer"},
                           {"credential_source", Map{{"file", sandbox.write("jwt", "j")}}}};
  use_credentials(Map{{"type", "impersonated_service_account"},
                      {"service_account_impersonation_url", "https://iam.test/last"},
                      {"delegates", Strings{"projects/-/serviceAccounts/middle@lab.test"}},
                      {"source_credentials", workforce_user}});
  reply_with_token("own");
  transport.reply_json(Map{{"accessToken", "of-last"}});

  CHECK(token() == "of-last");
  CHECK(Response{.body = sent_form(0).at("options")}.json()["userProject"].text() == "payer");
  CHECK(Response{.body = sent(1).body}.json()["delegates"].texts() ==
        Strings{"projects/-/serviceAccounts/middle@lab.test"});
}

}  // namespace train
