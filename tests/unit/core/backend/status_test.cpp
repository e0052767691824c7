#include "core/backend/status.hpp"

#include "core/document/json.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

ReplicaStatus failed_worker(int index, std::optional<int> exit_code, std::optional<int> second = 0,
                            std::string failure = {}) {
  ReplicaStatus status{.replica = {RoleKind::worker, index},
                       .state = State::failed,
                       .exit_code = exit_code,
                       .failure = std::move(failure)};
  if (second) status.end_time = Time(Seconds(*second));
  return status;
}

}  // namespace

TEST_CASE("each job state has its name, and is waiting, active or ended") {
  const StringMap classes{{"QUEUED", "waiting active"}, {"PREPARING", "waiting active"}, {"RUNNING", "active"},
                          {"CANCELLING", ""},           {"SUCCEEDED", "ended"},          {"FAILED", "ended"},
                          {"CANCELLED", "ended"}};
  for (const auto& [name, expected] : classes) {
    CAPTURE(name);
    const auto state = parse_state(lower(name));
    Strings found;
    if (is_waiting(state)) found.emplace_back("waiting");
    if (is_active(state)) found.emplace_back("active");
    if (has_ended(state)) found.emplace_back("ended");
    CHECK(name_of(state) == name);
    CHECK(join(found, " ") == expected);
  }
  CHECK(contains(refusal([] { parse_state("runing"); }), "RUNNING"));
}

TEST_CASE("the replica that failed first is named, and not the peers that lost it") {
  struct Row {
    std::vector<ReplicaStatus> replicas;
    std::string description;
  };
  const std::vector<Row> rows{
      {{{.state = State::cancelled}}, ""},
      {{failed_worker(0, 127)}, "worker-0 exited with code 127 (command not found)"},
      {{failed_worker(0, std::nullopt)}, "worker-0 failed"},
      {{failed_worker(0, std::nullopt, 0, "was evicted")}, "worker-0 was evicted"},
      {{failed_worker(0, 137, 0, "ran out of memory")}, "worker-0 ran out of memory (exit code 137)"},
      {{failed_worker(0, 7, 2), failed_worker(1, 1, 1)},
       "worker-1 exited with code 1; then worker-0 exited with code 7"},
      {{failed_worker(0, 7, std::nullopt), failed_worker(1, 1, 9)},
       "worker-1 exited with code 1; then worker-0 exited with code 7"},
      {{failed_worker(0, 1), failed_worker(1, 134), failed_worker(2, 7)},
       "worker-2 exited with code 7; then worker-0 exited with code 1, worker-1 exited with code 134 (SIGABRT)"},
      {{failed_worker(0, 1), failed_worker(1, 1), failed_worker(2, 1), failed_worker(3, 1)},
       "worker-0 exited with code 1; then 3 more failed"},
  };
  for (const auto& row : rows) CHECK(describe_failure({.replicas = row.replicas}) == row.description);
}

TEST_CASE("a status record has every field, with null for what is not known") {
  JobStatus job{.name = "a",
                .native_id = "17",
                .state = State::failed,
                .reason = "why",
                .create_time = FakeClock().now(),
                .replicas = {{.state = State::running}, failed_worker(1, 7)}};
  stop_unfinished_replicas(job);

  CHECK(to_json(status_record(job, "x")) ==
        R"({"name":"a","jobId":"a","backend":"x","nativeId":"17","state":"FAILED","reason":"why",)"
        R"("createTime":"2026-01-01T00:00:00Z","startTime":null,"endTime":null,"labels":{},"replicas":[)"
        R"({"role":"chief","index":0,"state":"CANCELLED","exitCode":null,)"
        R"("nativeId":"","node":"","lastOutputTime":null},)"
        R"({"role":"worker","index":1,"state":"FAILED","exitCode":7,)"
        R"("nativeId":"","node":"","lastOutputTime":null}],"restarts":0})");
}

}  // namespace train
