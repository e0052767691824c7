#include "backends/common/azure/client.hpp"

#include "core/document/document.hpp"
#include "unit/backends/common/azure/fake_azure.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

const std::string kArm = "https://management.azure.com";

struct ArmTest : FakeAzure {
  azure::Client arm{world.context, kArm, "2020-01-01"};

  Strings list_names(const std::string& method = "GET") {
    Strings names;
    arm.list(method, "/s/jobs", {{"top", "2"}}, [&](const Value& item) { names.push_back(item["name"].text()); });
    return names;
  }
};

Response accepted_with(const StringMap& headers) { return {.status = 202, .headers = headers}; }

}  // namespace

TEST_CASE_METHOD(ArmTest, "a Resource Manager request has the API version, the token and a JSON body") {
  arm.put("/s/jobs/a", Map{{"size", 1}});

  const auto& request = sent("PUT /s/jobs/a");
  CHECK(request.url == kArm + "/s/jobs/a?api-version=2020-01-01");
  CHECK(request.body == R"({"size":1})");
  CHECK(request.headers == StringMap{{"authorization", "Bearer fake-arm-token"}, {"content-type", "application/json"}});
}

TEST_CASE_METHOD(ArmTest, "a missing Azure resource is no error to read, list or delete") {
  const auto not_found = azure_reply("error: {code: ResourceNotFound}", 404);
  for (const auto* call : {"GET /s/jobs/a", "GET /s/jobs", "DELETE /s/jobs/a"}) on(call, {not_found});

  CHECK_FALSE(arm.get("/s/jobs/a").has_value());
  CHECK(list_names().empty());
  CHECK(refusal([&] { arm.remove("/s/jobs/a"); }) == "no error");
}

TEST_CASE_METHOD(ArmTest, "a Resource Manager error says what failed and what to do") {
  struct Case {
    int status;
    const char* code;
    const char* expected;
  };
  const Case cases[] = {
      {404, "ResourceGroupNotFound", "cannot read jobs/a: ResourceGroupNotFound: No. (HTTP 404)"},
      {404, "SubscriptionNotFound", "cannot read jobs/a: SubscriptionNotFound: No. (HTTP 404)"},
      {403, "Denied", "cannot read jobs/a: Denied: No. (HTTP 403) | the login needs a role on the resource group"},
      {401, "Old", "cannot read jobs/a: Old: No. (HTTP 401) | run `az login`, or check AZURE_CLIENT_ID and its secret"},
  };
  for (const auto& [status, code, expected] : cases) {
    on("GET /s/jobs/a", {azure_reply("error: {message: No., code: " + std::string(code) + "}", status)});
    CHECK(refusal([&] { arm.get("/s/jobs/a"); }) == expected);
  }
}

TEST_CASE("an Azure error is described with both kinds of detail") {
  const auto error =
      parse_document("{code: Bad, message: m, details: [{message: inner}, {name: Node, value: n1}]}", "e");
  CHECK(azure::describe_error(error) == "Bad: m; inner; Node n1");
  CHECK(azure::describe_error(Map{{"message", "alone"}}) == "alone");
}

TEST_CASE_METHOD(ArmTest, "a list follows nextLink with GET, whatever its first method") {
  on("POST /s/jobs", {azure_reply("{value: [{name: a}, {name: b}], nextLink: '" + kArm + "/page2?skip=2'}")});
  on("GET /page2", {azure_reply("value: [{name: c}]")});

  CHECK(list_names("POST") == Strings{"a", "b", "c"});
  CHECK(sent("POST /s/jobs").url == kArm + "/s/jobs?api-version=2020-01-01&top=2");
  CHECK(sent("GET /page2").url == kArm + "/page2?skip=2");
}

TEST_CASE_METHOD(ArmTest, "the Azure token does not follow a link to another host") {
  on("GET /s/jobs", {azure_reply("nextLink: https://elsewhere.test/page2")});
  on("POST /s/a/stop", {accepted_with({{"location", "https://elsewhere.test/operation"}})});

  CHECK(contains(refusal([&] { list_names(); }), "another host"));
  CHECK(contains(refusal([&] { arm.post("/s/a/stop"); }), "another host"));
  CHECK(calls() == Strings{"GET /s/jobs", "POST /s/a/stop"});
}

TEST_CASE_METHOD(ArmTest, "a Location is polled while it answers 202, after each Retry-After up to ten seconds") {
  on("POST /s/a/stop", {accepted_with({{"location", kArm + "/result"}, {"retry-after", "3"}})});
  on("GET /result", {accepted_with({{"retry-after", "600"}}), accepted_with({}), azure_reply("answer: 42")});

  CHECK(arm.post("/s/a/stop")["answer"].integer() == 42);
  CHECK(std::chrono::floor<Seconds>(world.clock.slept()).count() == 3 + 10 + 2);
}

TEST_CASE_METHOD(ArmTest, "a Location on a finished request is not polled") {
  on("PUT /s/jobs/a", {{.status = 201, .headers = {{"location", kArm + "/result"}}}});
  arm.put("/s/jobs/a", {});
  CHECK(calls() == Strings{"PUT /s/jobs/a"});
}

TEST_CASE("an Azure-AsyncOperation wins over a Location, and is polled until its status is final") {
  const std::vector<std::pair<Response, std::string>> cases{
      {azure_reply("status: Succeeded"), "no error"},
      {azure_reply("status: succeeded"), "no error"},
      {azure_reply("{status: Failed, error: {code: Quota, message: full}}"), "cannot delete jobs/a: Quota: full"},
      {azure_reply("{status: Canceled, error: {message: stopped}}"), "cannot delete jobs/a: stopped"},
      {azure_reply("error: {message: gone}", 404), "cannot delete jobs/a: gone (HTTP 404)"},
      {azure_reply("status: InProgress"), "cannot delete jobs/a: the operation did not finish within 30 minutes"},
  };
  for (const auto& [last_reply, expected] : cases) {
    ArmTest test;
    test.on("DELETE /s/jobs/a", {accepted_with({{"azure-asyncoperation", kArm + "/op"}, {"location", kArm + "/no"}})});
    test.on("GET /op", {azure_reply("status: InProgress"), last_reply});

    CHECK(refusal([&] { test.arm.remove("/s/jobs/a"); }) == expected);
    CHECK_FALSE(contains(test.calls(), "GET /no"));
  }
}

TEST_CASE("an Azure resource is looked for before its PUT is sent again") {
  const Response lost{.status = FakeAzure::kLostReply};
  const Response created{.status = 201};
  const Response absent{.status = 404};
  const Response present = azure_reply("name: a");
  struct Case {
    const char* situation;
    std::deque<Response> puts;
    Response get;
    const char* outcome;
    std::size_t expected_puts;
  };
  const Case cases[] = {
      {"all goes well", {created}, absent, "created", 1},
      {"the reply is lost", {lost}, present, "exists", 1},
      {"the request is lost", {lost, created}, absent, "created", 2},
      {"the server fails afterwards", {{.status = 500}}, present, "exists", 1},
      {"the server stays down", {lost}, absent, "the connection broke", 4},
      {"the name is taken", {{.status = 409}}, present, "exists", 1},
      {"another conflict",
       {azure_reply("error: {message: busy}", 409)},
       absent,
       "cannot create jobs/a: busy (HTTP 409)",
       1},
  };
  for (const auto& row : cases) {
    INFO(row.situation);
    ArmTest test;
    test.on("PUT /s/jobs/a", row.puts);
    test.on("GET /s/jobs/a", {row.get});

    std::string outcome;
    const auto error = refusal([&] { outcome = test.arm.create("/s/jobs/a", Map()) ? "created" : "exists"; });
    CHECK((outcome.empty() ? error : outcome) == row.outcome);
    CHECK(test.writes().size() == row.expected_puts);
  }
}

}  // namespace train
