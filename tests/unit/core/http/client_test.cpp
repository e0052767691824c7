#include "core/http/client.hpp"

#include "core/os/time_limit.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

using Stage = ConnectionError::Stage;

constexpr const char* kJobsUrl = "https://service.test/jobs";

struct ClientFixture {
  void always_reply(const Response& response) {
    transport.otherwise([response](const SentRequest&) { return response; });
  }

  FakeTransport transport;
  FakeClock clock;
  Recorder reporter;
  HttpClient http{transport, clock, reporter};
};

// Its token is the number of times that it has been renewed.
struct CountingAuthorizer : Authorizer {
  void authorize(Request& request) override { request.headers["authorization"] = std::to_string(renewals); }
  bool renew() override {
    ++renewals;
    return can_renew;
  }

  bool can_renew = true;
  int renewals = 0;
};

// The first connection breaks after a part of the body has arrived.
struct BreakingTransport : FakeTransport {
  Response send(const Request& request) override {
    ++attempts;
    request.on_body("first half");
    throw ConnectionError(Stage::after_sending, "the connection broke");
  }

  int attempts = 0;
};

}  // namespace

TEST_CASE("a status is retried only if that may help and is safe") {
  struct Row {
    int status;
    bool repeatable;
    bool retried;
  };
  const std::vector<Row> rows{
      {200, true, false},  {302, true, false},  {400, true, false},  {401, true, false}, {403, true, false},
      {404, true, false},  {409, true, false},  {501, true, false},  {408, true, true},  {429, true, true},
      {500, true, true},   {502, true, true},   {503, true, true},   {504, true, true},  {429, false, true},
      {408, false, false}, {500, false, false}, {503, false, false},
  };
  for (const auto& row : rows) {
    CAPTURE(row.status, row.repeatable);
    ClientFixture client;
    client.transport.reply({.status = row.status});
    client.transport.reply({.status = 204});

    const auto response = client.http.send({.url = kJobsUrl, .repeatable = row.repeatable});

    CHECK(response.status == (row.retried ? 204 : row.status));
    CHECK((client.clock.slept() > Seconds(0)) == row.retried);
  }
}

TEST_CASE("a retry waits for Retry-After, up to a minute") {
  const std::vector<std::pair<std::string, Milliseconds>> rows{
      {"7", Seconds(7)},
      {"3600", Seconds(60)},
      {"0", Milliseconds(100)},
      {"-5", Milliseconds(100)},
      {"Fri, 25 Dec 2026 00:00:00 GMT", Milliseconds(100)},
  };
  for (const auto& [header, wait] : rows) {
    ClientFixture client;
    client.transport.reply({.status = 429, .headers = {{"retry-after", header}}});
    client.transport.reply({.status = 200});

    client.http.send({.url = kJobsUrl});

    CHECK(client.clock.slept().count() == wait.count());
  }
}

TEST_CASE_METHOD(ClientFixture, "a busy service gets nine attempts, with pauses that double up to two seconds") {
  std::vector<Milliseconds> times;
  transport.otherwise([&](const SentRequest&) {
    times.push_back(clock.elapsed());
    return Response{.status = 503};
  });

  CHECK(http.send({.url = kJobsUrl}).status == 503);

  const std::vector<int> steps{100, 200, 400, 800, 1600, 2000, 2000, 2000};
  REQUIRE(times.size() == steps.size() + 1);
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const auto pause = (times[index + 1] - times[index]).count();
    CHECK(pause >= steps[index]);
    CHECK(pause < steps[index] * 3 / 2);
  }
}

TEST_CASE_METHOD(ClientFixture, "the first attempt that starts after 90 seconds is the last") {
  transport.otherwise([&](const SentRequest&) {
    clock.advance(Seconds(40));
    return Response{.status = 503};
  });

  CHECK(http.send({.url = kJobsUrl}).status == 503);
  CHECK(transport.requests().size() == 4);  // at about 0, 40, 80 and 120 seconds
}

TEST_CASE("a broken connection is retried according to how far the request got") {
  struct Row {
    Stage stage;
    bool repeatable;
    std::size_t attempts;
  };
  const std::vector<Row> rows{
      {Stage::before_sending, true, 5}, {Stage::before_sending, false, 5}, {Stage::after_sending, true, 9},
      {Stage::after_sending, false, 1}, {Stage::permanent, true, 1},
  };
  for (const auto& row : rows) {
    ClientFixture client;
    client.transport.otherwise([&](const SentRequest&) -> Response { throw ConnectionError(row.stage, "no reply"); });

    CHECK(refusal([&] { client.http.send({.url = kJobsUrl, .repeatable = row.repeatable}); }) == "no reply");
    CHECK(client.transport.requests().size() == row.attempts);
  }
}

TEST_CASE_METHOD(ClientFixture, "a download is retried as long as none of its body has been delivered") {
  transport.fail(Stage::after_sending);
  transport.reply({.status = 503, .body = "busy"});
  transport.reply({.status = 200, .body = "content"});
  std::string received;

  http.send({.url = kJobsUrl, .on_body = [&](std::string_view bytes) { received += bytes; }});

  CHECK(received == "content");
}

TEST_CASE_METHOD(ClientFixture, "a download is not retried once a part of its body has been delivered") {
  BreakingTransport breaking;
  HttpClient client(breaking, clock, reporter);
  std::string received;
  const Request request{.url = kJobsUrl, .on_body = [&](std::string_view bytes) { received += bytes; }};

  CHECK(refusal([&] { client.send(request); }) == "the connection broke");
  CHECK(breaking.attempts == 1);
  CHECK(received == "first half");
}

TEST_CASE_METHOD(ClientFixture, "a 401 is sent again at once with new credentials, even if it is not repeatable") {
  transport.reply({.status = 401});
  transport.reply({.status = 201});
  CountingAuthorizer authorizer;

  CHECK(http.send({.method = "POST", .url = kJobsUrl, .repeatable = false}, &authorizer).status == 201);
  CHECK(transport.requests().at(0).headers.at("authorization") == "0");
  CHECK(transport.requests().at(1).headers.at("authorization") == "1");
  CHECK(clock.slept().count() == 0);
}

TEST_CASE_METHOD(ClientFixture, "credentials are renewed twice at most, and only if new ones may do better") {
  always_reply({.status = 401});
  CountingAuthorizer authorizer;
  authorizer.can_renew = GENERATE(true, false);

  CHECK(http.send({.url = kJobsUrl}, &authorizer).status == 401);
  CHECK(transport.requests().size() == (authorizer.can_renew ? 3 : 1));
}

TEST_CASE_METHOD(ClientFixture, "a time limit ends the retries, and says what was being retried") {
  always_reply({.status = 429, .headers = {{"retry-after", "60"}}});
  const TimeLimit limit(clock, Seconds(5));
  const auto send = [&] { http.send({.url = kJobsUrl}); };

  CHECK(refusal(send) == "--timeout expired while retrying: https://service.test answered HTTP 429");
  CHECK(clock.elapsed() == Seconds(5));
  CHECK(refusal(send) == "--timeout expired");
  CHECK(transport.requests().size() == 1);
}

}  // namespace train
