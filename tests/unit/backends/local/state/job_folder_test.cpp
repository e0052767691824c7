#include "backends/local/state/job_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include "backends/local/state/state_files.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {

// Release 0.1.0 wrote this file, so it may never change.
TEST_CASE("a local job's record is read, and written back byte for byte") {
  const auto released = read_file(TRAIN_GOLDEN_FOLDER "/local/job.json");
  const Sandbox sandbox;
  sandbox.write("d/job.json", released);

  const auto record = local::JobFolder("d").read().value_or(local::JobRecord());
  CHECK(record.status.state == State::failed);
  CHECK(describe_failure(record.status) == "chief-0 exited with code 7");
  CHECK(record.status.native_id == "d");
  CHECK(record.ttl == Seconds(3600));

  local::JobFolder(sandbox.path()).write(record);
  CHECK(read_file("job.json") == released);
}

TEST_CASE("a running local job counts as failed once nobody holds its lock") {
  const Sandbox sandbox;
  const local::JobFolder folder(sandbox.path());
  const auto read_status = [&] { return folder.read().value_or(local::JobRecord()).status; };
  folder.write({.status = {.name = "a", .state = State::running, .replicas = {{.state = State::running}}}});
  {
    const auto lock = File::open_with(folder.lock_file(), O_RDWR | O_CREAT);
    REQUIRE(local::try_lock(lock, LOCK_EX));
    CHECK(read_status().state == State::running);
  }

  const auto status = read_status();
  CHECK(status.state == State::failed);
  CHECK(status.reason == "its supervisor process was killed, or this machine restarted");
  CHECK(status.replicas.at(0).state == State::cancelled);
}

TEST_CASE("a local job keeps the result that it had when its supervisor was killed") {
  const Sandbox sandbox;
  const local::JobFolder folder(sandbox.path());
  folder.write(
      {.status = {.name = "a", .state = State::running}, .outcome = local::Outcome{.state = State::succeeded}});

  const auto record = folder.read().value_or(local::JobRecord());
  CHECK(record.status.state == State::succeeded);
  CHECK(record.status.reason.empty());
  CHECK(record.is_abandoned);
}

TEST_CASE("each change of a local job's state goes into a file that was allocated for it") {
  const Sandbox sandbox;
  const local::JobFolder folder(sandbox.path());
  local::JobRecord record{.status = {.name = "a", .replicas = std::vector<ReplicaStatus>(256)}};
  folder.reserve_records(record);

  const auto now = parse_time("2026-01-01T00:00:00Z");
  record.status.start_time = now;
  record.status.end_time = now;
  record.status.reason = std::string(2000, 'x');
  for (auto& replica : record.status.replicas) replica = {.state = State::cancelled, .exit_code = 255, .end_time = now};

  for (const auto state : {State::running, State::cancelling, State::cancelled}) {
    const auto reserve = File::open(folder.reserved_record(state));
    const auto allocated = reserve.size();
    record.status.state = state;
    folder.write(record);
    CHECK(local::is_same_file(reserve, "job.json"));
    CHECK(reserve.size() < allocated);
    CHECK(read_file("job.json").ends_with("}\n"));
  }
}

TEST_CASE("a local job's record that cannot be read says why, and how to get rid of it") {
  const Sandbox sandbox;
  const local::JobFolder folder("a");
  CHECK_FALSE(folder.read().has_value());

  const StringMap problems{{R"({"version": 2})", "from a newer train"}, {"{", "damaged"}, {"", "damaged"}};
  for (const auto& [content, problem] : problems) {
    sandbox.write("a/job.json", content);
    CHECK(refusal([&] { return folder.read(); }) ==
          "a/job.json is " + problem + " | remove the folder a to forget that job");
  }
}

}  // namespace train
