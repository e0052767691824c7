#include "core/auth/login.hpp"

#include "core/base/redaction.hpp"
#include "unit/core/auth/cloud_fixture.hpp"

namespace train {
namespace {

constexpr const char* kTokenUrl = "https://login.test/token";

class EndpointLogin : public TokenLogin {
 public:
  explicit EndpointLogin(HttpClient& http) : TokenLogin(http.clock()), http_(http) {}

 protected:
  Token fetch() override { return request_token(http_, {.url = kTokenUrl}); }

 private:
  HttpClient& http_;
};

}  // namespace

TEST_CASE_METHOD(CloudFixture, "a token is kept until a minute before it expires") {
  reply_with_token("first-lab-token", 600);
  reply_with_token("second-lab-token");
  EndpointLogin login(context.http);

  CHECK(login.token() == "first-lab-token");
  clock.advance(Seconds(540));
  CHECK(login.token() == "first-lab-token");
  clock.advance(Seconds(1));
  CHECK(login.token() == "second-lab-token");
}

TEST_CASE_METHOD(CloudFixture, "a token that the service refuses is replaced") {
  reply_with_token("revoked-lab-token");
  transport.reply({.status = 401});
  reply_with_token("second-lab-token");
  transport.reply({.status = 200});
  EndpointLogin login(context.http);

  CHECK(context.http.send({.url = "https://service.test/jobs"}, &login).ok());
  CHECK(sent(1).headers.at("authorization") == "Bearer revoked-lab-token");
  CHECK(sent(3).headers.at("authorization") == "Bearer second-lab-token");
}

TEST_CASE_METHOD(CloudFixture, "a token lasts as long as the reply says: an hour if it does not, and a day at most") {
  const std::vector<std::pair<std::string, int>> rows{
      {R"("expires_in": 120)", 120}, {R"("expires_in": "120")", 120},         {R"("other": 1)", 3600},
      {R"("expires_in": -5)", 0},    {R"("expires_in": 99999999999)", 86400},
  };
  for (const auto& [field, seconds] : rows) {
    CAPTURE(field);
    transport.reply({.status = 200, .body = R"({"access_token": "t", )" + field + "}"});
    const auto lifetime = request_token(context.http, {.url = kTokenUrl}).expiry - clock.now();
    CHECK(lifetime / Seconds(1) == seconds);
  }
}

TEST_CASE_METHOD(CloudFixture, "a failed login gives the endpoint's reason") {
  const std::vector<std::pair<Response, std::string>> rows{
      {{.status = 400, .body = R"({"error": "invalid_grant", "error_description": "Expired."})"},
       "Expired. (HTTP 400)"},
      {{.status = 401, .body = R"({"error": "invalid_client"})"}, "invalid_client (HTTP 401)"},
      {{.status = 200, .body = "<html>"}, "the reply has no token (HTTP 200)"},
  };
  for (const auto& [reply, reason] : rows) {
    transport.reply(reply);
    CHECK(refusal([&] { request_token(context.http, {.url = kTokenUrl}); }) ==
          "cannot log in at https://login.test: " + reason + " | check the credentials");
  }
}

TEST_CASE_METHOD(CloudFixture, "a token and the secrets that were exchanged for it are hidden from then on") {
  reply_with_token("hidden-lab-token");
  reply_with_token("unused-lab-token");
  EndpointLogin(context.http).token();
  request_token(context.http, {.url = kTokenUrl},
                {{"client_id", "shown-lab-id"}, {"client_secret", "hidden-lab-word"}});

  CHECK(redact("hidden-lab-token hidden-lab-word shown-lab-id") == "*** *** shown-lab-id");
}

TEST_CASE_METHOD(CloudFixture, "a CLI that fails or prints nothing gives no credentials") {
  install_tool("failing", "partial output", 3);
  install_tool("silent", "");

  CHECK(refusal([] { ask_tool({"failing"}, "log in"); }) == "`failing` gave no credentials (exit code 3) | log in");
  CHECK(refusal([] { ask_tool({"silent"}, "log in"); }) == "`silent` gave no credentials (exit code 0) | log in");
}

TEST_CASE_METHOD(CloudFixture, "a secret's file is trimmed, and must not be empty") {
  sandbox.write("full", " file-lab-token\r\n");
  sandbox.write("blank", "\n");

  CHECK(read_secret_file("full") == "file-lab-token");
  CHECK(refusal([] { read_secret_file("blank"); }) == "blank is empty");
}

}  // namespace train
