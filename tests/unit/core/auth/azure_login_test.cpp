#include "core/auth/azure_login.hpp"

#include "core/base/redaction.hpp"
#include "unit/core/auth/cloud_fixture.hpp"

namespace train {
namespace {

constexpr const char* kArmResource = "https://arm.test";

}  // namespace

TEST_CASE_METHOD(CloudFixture, "an Azure token comes from the first source that is set up") {
  install_tool("az", R"({"accessToken": "from-az"})");
  set_variables({{"AZURE_TENANT_ID", "tenant"},
                 {"AZURE_CLIENT_ID", "app"},
                 {"AZURE_CLIENT_SECRET", "pw"},
                 {"AZURE_FEDERATED_TOKEN_FILE", sandbox.write("jwt", "j\n")},
                 {"IDENTITY_ENDPOINT", "http://identity.test/token"},
                 {"IDENTITY_HEADER", "proof-of-the-app"},
                 {"AZURE_POD_IDENTITY_AUTHORITY_HOST", "http://instance.test"}});
  const auto log_in = [&] {
    reply_with_token("t");
    AzureLogin(context.http, {.instance_metadata = true}, kArmResource).token();
    return transport.requests().back();
  };

  const auto by_secret = log_in();
  CHECK(by_secret.url == "https://login.microsoftonline.com/tenant/oauth2/v2.0/token");
  CHECK(decode_query(by_secret.body) == StringMap{{"grant_type", "client_credentials"},
                                                  {"client_id", "app"},
                                                  {"client_secret", "pw"},
                                                  {"scope", "https://arm.test/.default"}});

  set_variables({{"AZURE_CLIENT_SECRET", ""}, {"AZURE_AUTHORITY_HOST", "login.microsoftonline.us/"}});
  const auto by_federation = log_in();
  CHECK(by_federation.url == "https://login.microsoftonline.us/tenant/oauth2/v2.0/token");
  CHECK(decode_query(by_federation.body) ==
        StringMap{{"grant_type", "client_credentials"},
                  {"client_id", "app"},
                  {"client_assertion", "j"},
                  {"client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"},
                  {"scope", "https://arm.test/.default"}});

  set_variables({{"AZURE_FEDERATED_TOKEN_FILE", ""}});
  const auto by_endpoint = log_in();
  CHECK(by_endpoint.url ==
        "http://identity.test/token?api-version=2019-08-01&client_id=app&resource=https%3A%2F%2Farm.test");
  CHECK(by_endpoint.headers == StringMap{{"x-identity-header", "proof-of-the-app"}});
  CHECK(redact("proof-of-the-app") == "***");

  set_variables({{"IDENTITY_HEADER", ""}});
  const auto by_instance = log_in();
  CHECK(by_instance.url ==
        "http://instance.test/metadata/identity/oauth2/token"
        "?api-version=2018-02-01&client_id=app&resource=https%3A%2F%2Farm.test");
  CHECK(by_instance.headers == StringMap{{"metadata", "true"}});

  CHECK(AzureLogin(context.http, {}, kArmResource).token() == "from-az");
  CHECK(tool_calls() == "account get-access-token --output json --resource https://arm.test --tenant tenant\n");
}

TEST_CASE_METHOD(CloudFixture, "az is asked again before its five minutes are over") {
  install_tool("az", R"({"accessToken": "from-az"})");
  AzureLogin login(context.http, {}, kArmResource);
  login.token();
  install_tool("az", R"({"accessToken": "from-az-again"})");

  clock.advance(Seconds(240));
  CHECK(login.token() == "from-az");
  clock.advance(Seconds(1));
  CHECK(login.token() == "from-az-again");
}

TEST_CASE_METHOD(CloudFixture, "a missing or incomplete Azure login says what to do, and sends nothing") {
  AzureLogin login(context.http, {}, kArmResource);
  CHECK_FALSE(login.has_source());
  CHECK(refusal([&] { login.token(); }) ==
        "there is no Azure login | run `az login`, or set AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET; "
        "on a VM, pass --instance-metadata");

  install_tool("az", "{}");
  CHECK(refusal([&] { login.token(); }).starts_with("`az` gave no token | run `az login`"));

  set_variables({{"AZURE_CLIENT_SECRET", "pw"}, {"AZURE_TENANT_ID", "tenant"}});
  CHECK(refusal([&] { login.token(); }) == "the Azure login is incomplete: AZURE_CLIENT_ID is not set");
  CHECK(transport.requests().empty());
}

TEST_CASE_METHOD(CloudFixture, "MSI_ENDPOINT is asked as Cloud Shell expects, or with a secret as Azure ML does") {
  set_variables({{"MSI_ENDPOINT", "http://localhost:1/token"}});
  reply_with_token("of-shell");
  CHECK(AzureLogin(context.http, {}, kArmResource).token() == "of-shell");
  CHECK(sent(0).headers.at("metadata") == "true");
  CHECK(sent_form(0) == StringMap{{"resource", kArmResource}});

  set_variables({{"MSI_SECRET", "made-up-msi-secret"}, {"DEFAULT_IDENTITY_CLIENT_ID", "app"}});
  reply_with_token("of-instance");
  CHECK(AzureLogin(context.http, {}, kArmResource).token() == "of-instance");
  CHECK(sent(1).headers == StringMap{{"secret", "made-up-msi-secret"}});
  CHECK(request_lines() ==
        Strings{"POST http://localhost:1/token",
                "GET http://localhost:1/token?api-version=2017-09-01&clientid=app&resource=https%3A%2F%2Farm.test"});
}

TEST_CASE_METHOD(CloudFixture, "a login of az comes before MSI_ENDPOINT, unless --instance-metadata is given") {
  set_variables({{"MSI_ENDPOINT", "http://localhost:1/token"}});
  install_tool("az", R"({"accessToken": "from-az"})");
  CHECK(AzureLogin(context.http, {}, kArmResource).token() == "from-az");

  reply_with_token("asked-for");
  CHECK(AzureLogin(context.http, {.instance_metadata = true}, kArmResource).token() == "asked-for");

  install_tool("az", "", 1);
  reply_with_token("az-is-logged-out");
  CHECK(AzureLogin(context.http, {}, kArmResource).token() == "az-is-logged-out");
}

TEST_CASE_METHOD(CloudFixture, "an MSI_ENDPOINT on another host is not asked without --instance-metadata") {
  set_variables({{"MSI_ENDPOINT", "http://identity.test/token"}});
  AzureLogin login(context.http, {}, kArmResource);
  CHECK(refusal([&] { login.token(); }).starts_with("there is no Azure login"));

  install_tool("az", "", 1);
  CHECK(refusal([&] { login.token(); }).starts_with("`az` gave no credentials"));
  CHECK(transport.requests().empty());
}

}  // namespace train
