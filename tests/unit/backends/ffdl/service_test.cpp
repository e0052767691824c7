#include "backends/ffdl/service.hpp"

#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "core/http/url.hpp"
#include "unit/support/rendering.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

Value ffdl_model(const std::string& id, const Map& status, const std::string& roles = "chief:1") {
  return Map{{"model_id", id},
             {"description", "train/v1?name=a&roles=" + roles},
             {"training", Map{{"training_status", status}}}};
}

// Keeps the forms of requests, which FakeTransport does not.
struct FormKeepingTransport : FakeTransport {
  Response send(const Request& request) override {
    if (!request.form.empty()) forms.push_back(request.form);
    return FakeTransport::send(request);
  }
  std::vector<std::vector<FormPart>> forms;
};

struct FfdlLines : LogSink {
  void write(const LogLine& line) override { lines.push_back(fmt::format("{}: {}", line.replica, line.text)); }
  Strings lines;
};

struct FfdlTest {
  void reply_with_models(const List& newest_first) { transport.reply_json(Map{{"models", newest_first}}); }
  void reply_with_lines(int first_number, const Strings& lines) {
    List entries;
    for (const auto& line : lines) {
      const auto number = first_number + static_cast<int>(entries.size());
      entries.emplace_back(Map{{"line", line + "\n"}, {"meta", Map{{"rindex", number}}}});
    }
    reply_with_models(entries);
  }

  // The log of a failed job, which `status` reads, is empty.
  JobStatus status_of(const Value& model) {
    reply_with_models({model});
    transport.otherwise([](const SentRequest&) { return Response{.status = 404}; });
    return service->status("a").value_or(JobStatus());
  }

  std::optional<JobStatus> create() {
    return service->create({.spec = spec_from_yaml("{name: a, command: [run]}")}, {.body = Map{{"name", "a"}}});
  }

  FormKeepingTransport transport;
  FakeClock clock;
  Recorder reporter;
  Context context{transport, clock, reporter};
  ffdl::Settings settings{.server =
                              DeferredSetting(ffdl::Server{.url = "http://ffdl.test", .user = "me", .password = "pw"})};
  std::unique_ptr<JobService> service = ffdl::make_service(settings, context);
};

}  // namespace

TEST_CASE_METHOD(FfdlTest, "ffdl maps every status of the service") {
  const StringMap cases{
      {"QUEUED", "QUEUED"},
      {"NOT_STARTED", "QUEUED"},
      {"PENDING", "QUEUED"},
      {"DEPLOY", "PREPARING"},
      {"DOWNLOADING", "PREPARING"},
      {"PROCESSING", "RUNNING started"},
      {"STORING", "RUNNING started"},
      {"COMPLETED", "SUCCEEDED started ended"},
      {"FAILED", "FAILED started ended"},
      {"HALTED", "CANCELLED started ended"},
  };
  for (const auto& [native, expected] : cases) {
    INFO(native);
    const auto job = status_of(ffdl_model("m", {{"status", native}, {"submitted", "1000"}, {"completed", "2000"}}));
    CHECK(name_of(job.state) + (job.start_time ? " started" : "") + (job.end_time ? " ended" : "") == expected);
  }
}

TEST_CASE_METHOD(FfdlTest, "ffdl explains its error codes") {
  const StringMap cases{{"C201", "a learner exited with code 7"},
                        {"S103", "the image cannot be pulled: 7"},
                        {"S999", "S999: 7"},
                        {"", "7"}};
  for (const auto& [code, expected] : cases) {
    CHECK(status_of(ffdl_model("m", {{"status", "FAILED"}, {"error_code", code}, {"status_message", "7"}})).reason ==
          expected);
  }
}

TEST_CASE_METHOD(FfdlTest, "ffdl reads times as milliseconds, and drops those that cannot be") {
  const auto created = [&](const char* submitted) {
    return status_of(ffdl_model("m", {{"submitted", submitted}})).create_time;
  };
  CHECK(created("1767225600000") == parse_time("2026-01-01T00:00:00Z"));
  for (const auto* impossible : {"", "0", "9223372036854775807"}) CHECK_FALSE(created(impossible).has_value());
}

TEST_CASE_METHOD(FfdlTest, "on ffdl the oldest of train's jobs holds a name") {
  reply_with_models({ffdl_model("new", {}), ffdl_model("old", {}), Map{{"model_id", "theirs"}, {"name", "a"}}});
  CHECK(service->status("a").value_or(JobStatus()).native_id == "old");

  const auto& request = transport.requests().at(0);
  CHECK(request.url == "http://ffdl.test/v1/models?version=2017-02-13");
  CHECK(request.headers ==
        StringMap{{"authorization", "Basic " + to_base64("me:pw")}, {"x-watson-userinfo", "bluemix-instance-id=me"}});
}

TEST_CASE_METHOD(FfdlTest, "ffdl sends the manifest and the zip as two files of a form") {
  transport.reply_json(Map{{"model_id", "m"}}, 201);
  reply_with_models({ffdl_model("m", {})});
  CHECK(create().has_value());

  const auto& form = transport.forms.at(0);
  REQUIRE(form.size() == 2);
  CHECK(Strings{form[0].name, form[0].file_name, form[0].content} == Strings{"manifest", "manifest.yml", "name: a\n"});
  CHECK(Strings{form[1].name, form[1].file_name} == Strings{"model_definition", "model.zip"});
  for (const auto* file : {"start.sh", "launcher.sh"}) CHECK(contains(form[1].content, file));
}

TEST_CASE_METHOD(FfdlTest, "ffdl does not send a job again when only the reply was lost") {
  transport.fail(ConnectionError::Stage::after_sending);
  reply_with_models({ffdl_model("m", {})});

  CHECK_FALSE(create().has_value());
  CHECK(transport.forms.size() == 1);
}

TEST_CASE_METHOD(FfdlTest, "an error from ffdl never shows the reply's body") {
  const std::vector<std::pair<Response, std::string>> cases{
      {{.status = 400, .body = R"({"password": "key"})"}, "cannot list the jobs: FfDL gave no reason (HTTP 400)"},
      {{.status = 404, .body = R"({"error": "No", "description": "route"})"},
       "cannot list the jobs: No route (HTTP 404)"},
      {{.status = 401, .body = R"({"message": "Who?"})"},
       "cannot list the jobs: Who? (HTTP 401) | check DLAAS_USERNAME and DLAAS_PASSWORD"},
      {{.status = 200, .body = "<html>"}, "cannot list the jobs: the reply is not from FfDL | check DLAAS_URL"},
  };
  for (const auto& [reply, expected] : cases) {
    transport.reply(reply);
    CHECK(refusal([&] { service->list(); }) == expected);
  }
}

TEST_CASE_METHOD(FfdlTest, "ffdl cannot cancel a job, and deletes one that is gone without an error") {
  CHECK(refusal([&] { service->cancel({}, ""); }) == "FfDL cannot stop a job and keep its record | use `train delete`");

  transport.reply({.status = 404});
  service->remove({.native_id = "m"});
  CHECK(transport.requests().at(0).method == "DELETE");
  CHECK(transport.requests().at(0).url == "http://ffdl.test/v1/models/m?version=2017-02-13");
}

TEST_CASE_METHOD(FfdlTest, "ffdl reads log pages until one has nothing new, and gives each line to its replica") {
  const auto logs = service->open_logs(status_of(ffdl_model("m", {}, "chief:1,worker:1")), {});
  reply_with_lines(1, {"starting", "[chief-0] one"});
  reply_with_lines(2, {"[chief-0] one", "[worker-0] [two] 2", "[INFO] three"});
  reply_with_lines(5, {});

  FfdlLines sink;
  logs->read(sink, false);
  CHECK(sink.lines == Strings{"service: starting", "chief-0: one", "worker-0: [two] 2", "service: [INFO] three"});
  CHECK(decode_query(parse_url(transport.requests().back().url).query).at("pos") == "5");
}

TEST_CASE_METHOD(FfdlTest, "ffdl leaves the lines of a single learner as they are") {
  const auto logs = service->open_logs(status_of(ffdl_model("m", {})), {});
  reply_with_lines(1, {"[chief-0] own brackets"});

  FfdlLines sink;
  logs->read(sink, true);
  CHECK(sink.lines == Strings{"chief-0: [chief-0] own brackets"});
}

TEST_CASE_METHOD(FfdlTest, "ffdl outlasts a passing 404 at the end of a log, and reports what it cannot read") {
  const auto logs = service->open_logs(status_of(ffdl_model("m", {})), {});
  transport.reply({.status = 404});
  reply_with_lines(3, {"three"});

  FfdlLines sink;
  logs->read(sink, true);
  CHECK(sink.lines == Strings{"chief-0: three"});
  CHECK(reporter.lines == Strings{"part of the log of chief-0 may be missing: FfDL does not have lines 1 to 2",
                                  "part of the log of chief-0 may be missing: FfDL does not find it"});
}

}  // namespace train
