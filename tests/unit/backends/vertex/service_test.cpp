#include "backends/vertex/service.hpp"

#include "unit/backends/vertex/custom_jobs.hpp"
#include "unit/support/testing.hpp"

namespace train::vertex {
namespace {

Value job_page(const List& jobs, const std::string& next_token = "") {
  return Map{{"customJobs", jobs}, {"nextPageToken", next_token}};
}

// Each request's method and path, without the start that all share.
Strings calls(const FakeTransport& transport) {
  Strings result;
  for (const auto& request : transport.requests()) {
    const auto url = cut(request.url, "?").first;
    result.push_back(request.method + " " +
                     replace_all(url, "https://r-aiplatform.googleapis.com/v1/projects/p/locations/r/", ""));
  }
  return result;
}

}  // namespace

TEST_CASE("Vertex's list is read to its last page, and holds only our jobs") {
  VertexWorld world;
  world.transport.reply_json(job_page({custom_job("1", "RUNNING"), Map{{"displayName", "other"}}}, "next"));
  world.transport.reply_json(job_page({custom_job("2", "RUNNING")}));
  world.transport.reply_json(Map());  // no tuning jobs

  CHECK(make_service(world.settings, world.context)->list().size() == 2);
  CHECK(contains(world.transport.requests().at(1).url, "pageToken=next"));
}

TEST_CASE("the oldest Vertex job of a name is found, and then read by its ID") {
  VertexWorld world;
  auto newer = custom_job("1", "FAILED");
  newer.set("createTime", "2026-01-02T00:00:00Z");
  world.transport.reply_json(job_page({newer, custom_job("2", "PENDING")}));
  world.transport.reply_json(custom_job("2", "RUNNING"));

  const auto service = make_service(world.settings, world.context);
  CHECK(service->status("a").value_or(JobStatus()).state == State::preparing);
  CHECK(service->status("a").value_or(JobStatus()).state == State::running);
  CHECK(calls(world.transport) == Strings{"GET customJobs", "GET customJobs/2"});
}

TEST_CASE("a Vertex job can be named by its ID, but not by a short number") {
  const std::map<std::string, bool> is_found{
      {"1234567890", true}, {"projects/p/locations/r/customJobs/1234567890", true}, {"20260101", false}};
  for (const auto& [name, found] : is_found) {
    VertexWorld world;
    world.transport.reply_json(job_page({}));
    world.transport.reply_json(custom_job("1234567890", "RUNNING"));
    CHECK(make_service(world.settings, world.context)->status(name).has_value() == found);
  }
}

TEST_CASE("a Vertex create whose reply is lost is not sent again") {
  VertexWorld world;
  world.transport.fail(ConnectionError::Stage::after_sending);
  world.transport.reply_json(job_page({custom_job("1", "PENDING")}));

  CHECK(!make_service(world.settings, world.context)->create({.spec = {.name = "a"}}, {.body = Map()}));
  CHECK(calls(world.transport) == Strings{"POST customJobs", "GET customJobs"});
}

TEST_CASE("a refused Vertex cancel is an error only if the job is still active") {
  const std::string state = GENERATE("RUNNING", "SUCCEEDED", "CANCELLING");
  VertexWorld world;
  world.transport.reply_json(Map{{"error", Map{{"message", "not now"}}}}, 400);
  world.transport.reply_json(custom_job("1", state));

  const auto error = refusal([&] { make_service(world.settings, world.context)->cancel({.instance = "1"}, ""); });
  CHECK(error == (state == "RUNNING" ? "cannot cancel the job: not now (HTTP 400)" : "no error"));
}

TEST_CASE("a running Vertex job is cancelled before it is deleted") {
  VertexWorld world;
  for (const auto& reply : {Value(Map()), custom_job("1", "CANCELLING"), custom_job("1", "CANCELLED"), Value(Map()),
                            custom_job("1", "CANCELLED")}) {
    world.transport.reply_json(reply);
  }
  world.transport.reply({.status = 404});

  make_service(world.settings, world.context)->remove({.instance = "1", .state = State::running});
  CHECK(calls(world.transport) == Strings{"POST customJobs/1:cancel", "GET customJobs/1", "GET customJobs/1",
                                          "DELETE customJobs/1", "GET customJobs/1", "GET customJobs/1"});
  CHECK(world.clock.slept() == Seconds(1));
}

}  // namespace train::vertex
