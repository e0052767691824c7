#include "core/auth/aws_login.hpp"

#include "core/base/redaction.hpp"
#include "unit/core/auth/cloud_fixture.hpp"

namespace train {
namespace {

std::string aws_keys_json(const std::string& id) {
  return R"({"AccessKeyId": ")" + id +
         R"(", "SecretAccessKey": "s", "Token": "t", "Expiration": "2026-01-01T01:00:00Z"})";
}

Response sts_reply(const std::string& id) {
  return {.status = 200,
          .body = "<R><AssumeRoleWithWebIdentityResult><Credentials><AccessKeyId>" + id +
                  "</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>"
                  "<Expiration>2026-01-01T01:00:00Z</Expiration></Credentials></AssumeRoleWithWebIdentityResult></R>"};
}

}  // namespace

TEST_CASE("AWS keys come from the first source that is set up") {
  const Strings order{"variables", "web-identity", "role", "profile", "process", "container"};
  for (auto first = order.begin(); first != order.end(); ++first) {
    const Strings sources(first, order.end());
    CloudFixture machine;
    std::string profile = "[default]\n";
    if (contains(sources, "variables")) {
      machine.set_variables({{"AWS_ACCESS_KEY_ID", "variables"}, {"AWS_SECRET_ACCESS_KEY", "s"}});
    }
    if (contains(sources, "web-identity")) {
      machine.set_variables({{"AWS_WEB_IDENTITY_TOKEN_FILE", machine.sandbox.write("jwt", "j")}});
      machine.transport.reply(sts_reply("web-identity"));
    }
    if (contains(sources, "role")) profile += "role_arn = arn:role\n";
    if (contains(sources, "profile")) profile += "aws_access_key_id = profile\naws_secret_access_key = s\n";
    if (contains(sources, "process")) profile += "credential_process = vault\n";
    machine.sandbox.write(".aws/config", profile);
    machine.install_tool("aws", aws_keys_json("role"));
    machine.install_tool("vault", aws_keys_json("process"));
    machine.set_variables({{"AWS_CONTAINER_CREDENTIALS_FULL_URI", "http://container.test/keys"}});
    machine.transport.reply({.status = 200, .body = aws_keys_json("container")});

    CHECK(AwsLogin(machine.context.http, {.instance_metadata = true}).keys().id == *first);
  }
}

TEST_CASE_METHOD(CloudFixture, "AWS's metadata services are not asked without --instance-metadata") {
  set_variables({{"AWS_CONTAINER_CREDENTIALS_FULL_URI", "http://container.test/keys"}});

  CHECK(AwsLogin(context.http, {}).keys().id.empty());
  CHECK(transport.requests().empty());
}

TEST_CASE_METHOD(CloudFixture, "a container's token is sent for its keys, and hidden from then on") {
  set_variables({{"AWS_CONTAINER_CREDENTIALS_FULL_URI", "http://container.test/keys"},
                 {"AWS_CONTAINER_AUTHORIZATION_TOKEN", "proof-of-the-container"}});
  transport.reply({.status = 200, .body = aws_keys_json("container")});

  CHECK(AwsLogin(context.http, {.instance_metadata = true}).keys().id == "container");
  CHECK(sent(0).headers.at("authorization") == "proof-of-the-container");
  CHECK(redact("proof-of-the-container") == "***");
}

TEST_CASE_METHOD(CloudFixture, "an EC2 instance's keys are fetched in an IMDSv2 session") {
  set_variables({{"AWS_EC2_METADATA_SERVICE_ENDPOINT", "http://instance.test/"}});
  transport.reply({.status = 200, .body = "session"});
  transport.reply({.status = 200, .body = "trainer\n"});
  transport.reply({.status = 200, .body = aws_keys_json("instance")});

  const auto keys = AwsLogin(context.http, {.instance_metadata = true}).keys();

  CHECK(Strings{keys.id, keys.secret, keys.session} == Strings{"instance", "s", "t"});
  CHECK(request_lines() == Strings{"PUT http://instance.test/latest/api/token",
                                   "GET http://instance.test/latest/meta-data/iam/security-credentials/",
                                   "GET http://instance.test/latest/meta-data/iam/security-credentials/trainer"});
  CHECK(sent(2).headers.at("x-aws-ec2-metadata-token") == "session");
}

TEST_CASE_METHOD(CloudFixture, "a web identity is exchanged at STS, and again before its keys expire") {
  set_variables({{"AWS_WEB_IDENTITY_TOKEN_FILE", sandbox.write("jwt", "j\n")},
                 {"AWS_ROLE_ARN", "arn:role"},
                 {"AWS_REGION", "eu-west-1"}});
  for (const char* id : {"first", "second", "third"}) transport.reply(sts_reply(id));
  AwsLogin login(context.http, {});

  CHECK(login.keys().id == "first");
  CHECK(sent(0).url == "https://sts.eu-west-1.amazonaws.com/");
  CHECK(sent_form(0) == StringMap{{"Action", "AssumeRoleWithWebIdentity"},
                                  {"Version", "2011-06-15"},
                                  {"RoleArn", "arn:role"},
                                  {"RoleSessionName", "train"},
                                  {"WebIdentityToken", "j"}});

  CHECK(login.renew());
  CHECK(login.keys().id == "second");
  clock.advance(std::chrono::minutes(59));
  CHECK(login.keys().id == "second");
  clock.advance(Seconds(1));
  CHECK(login.keys().id == "third");
}

TEST_CASE_METHOD(CloudFixture, "a named profile is read from both files, and its long-lived keys are not renewed") {
  sandbox.write(".aws/credentials", "[default]\naws_access_key_id = other\n[lab]\naws_access_key_id = mine\n");
  sandbox.write(".aws/config", "[profile lab]\naws_access_key_id = hidden\nregion = eu-north-1\n");
  set_variables({{"AWS_PROFILE", "lab"}});
  AwsLogin login(context.http, {});

  CHECK(login.keys().id == "mine");
  CHECK(login.region() == "eu-north-1");
  CHECK_FALSE(login.renew());
}

TEST_CASE_METHOD(CloudFixture, "the most specific variable sets the AWS region and endpoint") {
  const AwsLogin login(context.http, {});
  CHECK(login.region() == "us-east-1");
  CHECK(login.endpoint("s3").empty());

  set_variables({{"AWS_DEFAULT_REGION", "default"}, {"AWS_ENDPOINT_URL", "https://all.test/"}});
  CHECK(login.region() == "default");
  CHECK(login.endpoint("s3") == "https://all.test");

  set_variables({{"AWS_REGION", "chosen"}, {"AWS_ENDPOINT_URL_S3", "https://s3.test"}});
  CHECK(login.region() == "chosen");
  CHECK(login.endpoint("s3") == "https://s3.test");
  CHECK(login.endpoint("sts") == "https://all.test");
}

TEST_CASE("an incomplete AWS setup says what is missing") {
  const std::vector<std::pair<StringMap, std::string>> rows{
      {{{"AWS_PROFILE", "typo"}}, "there is no AWS profile 'typo' | fix or unset AWS_PROFILE"},
      {{{"AWS_ACCESS_KEY_ID", "id"}}, "AWS_ACCESS_KEY_ID is set, but AWS_SECRET_ACCESS_KEY is not"},
  };
  for (const auto& [variables, message] : rows) {
    CloudFixture machine;
    machine.set_variables(variables);
    CHECK(refusal([&] { AwsLogin(machine.context.http, {}).keys(); }) == message);
  }
}

TEST_CASE("each AWS partition has its own domain") {
  CHECK(aws_host("sts", "eu-west-1") == "sts.eu-west-1.amazonaws.com");
  CHECK(aws_host("sts", "us-gov-west-1") == "sts.us-gov-west-1.amazonaws.com");
  CHECK(aws_host("sts", "cn-northwest-1") == "sts.cn-northwest-1.amazonaws.com.cn");
  CHECK(aws_host("s3", "us-isob-east-1") == "s3.us-isob-east-1.sc2s.sgov.gov");
}

TEST_CASE_METHOD(CloudFixture, "AWS_DEFAULT_PROFILE names the profile, unless AWS_PROFILE does") {
  sandbox.write(".aws/config", "[profile a]\nregion = of-a\n[profile b]\nregion = of-b\n");
  const auto region = [&] { return AwsLogin(context.http, {}).region(); };

  set_variables({{"AWS_DEFAULT_PROFILE", "typo"}});
  CHECK(refusal(region) == "there is no AWS profile 'typo' | fix or unset AWS_DEFAULT_PROFILE");
  set_variables({{"AWS_DEFAULT_PROFILE", "a"}});
  CHECK(region() == "of-a");
  set_variables({{"AWS_PROFILE", "b"}});
  CHECK(region() == "of-b");
}

TEST_CASE_METHOD(CloudFixture, "AWS's root certificates come from AWS_CA_BUNDLE, or else the profile") {
  CHECK(AwsLogin(context.http, {}).connection().ca.empty());

  const std::string bundle = sandbox.write("profile.pem", "of the profile");
  sandbox.write(".aws/config", "[default]\nca_bundle = " + bundle + "\n");
  CHECK(AwsLogin(context.http, {}).connection().ca == "of the profile");

  set_variables({{"AWS_CA_BUNDLE", sandbox.write("variable.pem", "of the variable")}});
  CHECK(AwsLogin(context.http, {}).connection().ca == "of the variable");
}

}  // namespace train
