#include "backends/local/service.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <filesystem>

#include "backends/local/state/job_folder.hpp"
#include "backends/local/state/job_table.hpp"
#include "backends/local/state/state_files.hpp"
#include "core/spec/names.hpp"
#include "unit/support/fake_service.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

struct LocalServiceFixture : FakeWorld {
  // A job that has just succeeded.
  JobStatus add_job(const std::string& name, std::optional<Seconds> ttl = {}) {
    const local::JobFolder folder(settings.jobs_folder / dns_name(name));
    JobStatus job{.name = name, .instance = "first", .state = State::succeeded, .end_time = clock.now()};
    make_folders(folder.path());
    folder.write({.status = job, .ttl = ttl});
    return job;
  }

  Strings listed_jobs() const {
    Strings jobs;
    for (const auto& job : service->list()) jobs.push_back(job.name + " " + name_of(job.state));
    return jobs;
  }

  Sandbox sandbox;
  local::Settings settings = local::parse_settings({});
  std::unique_ptr<DiscoveringService<local::Facts>> service = local::make_service(settings, context);
};

}  // namespace

TEST_CASE_METHOD(LocalServiceFixture,
                 "local jobs are listed in spite of a damaged one, and without unfinished drafts") {
  add_job("b");
  sandbox.write(".local/state/train/jobs/a/job.json", "{");
  sandbox.write(".local/state/train/jobs/.new-1234/job.json", "{");

  CHECK(listed_jobs() == Strings{"a FAILED", "b SUCCEEDED"});
}

TEST_CASE_METHOD(LocalServiceFixture, "a local job is found by its own name, and not by its folder's") {
  add_job("a_b");

  CHECK(service->status("a_b").has_value());
  CHECK_FALSE(service->status(dns_name("a_b")).has_value());
}

TEST_CASE_METHOD(LocalServiceFixture,
                 "a local job is removed after its --ttl, but no sooner than a second after its end") {
  add_job("kept");
  add_job("minute", Seconds(60));
  add_job("zero", Seconds(0));
  CHECK(listed_jobs().size() == 3);

  clock.advance(Seconds(59));
  CHECK(listed_jobs() == Strings{"kept SUCCEEDED", "minute SUCCEEDED"});
  clock.advance(Seconds(1));
  CHECK_FALSE(service->status("minute").has_value());
  CHECK(list_folder(settings.jobs_folder) == Strings{"kept"});
}

TEST_CASE_METHOD(LocalServiceFixture, "removing a local job leaves a later one of the same name alone") {
  const auto job = add_job("a");

  service->remove({.name = "a", .instance = "earlier"});
  CHECK(listed_jobs() == Strings{"a SUCCEEDED"});
  service->remove(job);
  CHECK(list_folder(settings.jobs_folder).empty());
}

TEST_CASE_METHOD(LocalServiceFixture, "a watch has a local job's log and result, even if it was replaced unseen") {
  const local::JobFolder folder(settings.jobs_folder / "a");
  local::JobRecord record{.status = {.name = "a", .instance = "earlier", .state = State::running}};
  sandbox.write(folder.log(), "T chief-0 last words\n");
  folder.write(record);
  folder.reserve_records(record);
  auto lock = File::open_with(folder.lock_file(), O_RDWR | O_CREAT);
  REQUIRE(local::try_lock(lock, LOCK_EX));
  const auto seen = service->status("a").value_or(JobStatus());
  REQUIRE(seen.state == State::running);

  record.status.state = State::failed;
  record.status.reason = "its own reason";
  folder.write(record);
  lock = File();
  local::make_service(settings, context)->remove(record.status);
  add_job("a");

  RecordedLog log;
  auto watch = service->watch(seen, {}, &log);
  CHECK(watch->next(Seconds(1)).value_or(JobStatus()).reason == "its own reason");
  CHECK(log.lines == Strings{"chief-0: last words"});
  watch.reset();
  CHECK(service->status("a").value_or(JobStatus()).instance == "first");
}

TEST_CASE_METHOD(LocalServiceFixture,
                 "a local job whose supervisor died gets an end time, from which its --ttl counts") {
  const local::JobFolder folder(settings.jobs_folder / "a");
  make_folders(folder.path());
  folder.write({.status = {.name = "a", .state = State::running}, .ttl = Seconds(60)});

  CHECK(service->status("a").value_or(JobStatus()).end_time == clock.now());
  clock.advance(Seconds(60));
  CHECK(listed_jobs().empty());
}

TEST_CASE_METHOD(LocalServiceFixture, "what killed commands left is removed, but not the draft of a running submit") {
  const local::JobTable table(settings.jobs_folder, clock);
  const auto live = table.make_draft();
  sandbox.write(table.make_draft().folder.code(), "of a killed submit");
  sandbox.write(settings.jobs_folder / ".old-1/work/chief-0/file", "of a killed delete");
  make_folders(settings.jobs_folder / ".new-empty");

  CHECK_FALSE(service->status("a").has_value());
  CHECK(list_folder(settings.jobs_folder) == Strings{base_name(live.folder.path())});
}

TEST_CASE_METHOD(LocalServiceFixture, "a draft of version 0.1.0, which has no lock, is removed after a day") {
  const auto draft = settings.jobs_folder / ".new-1";
  sandbox.write(draft / "code.tar.gz", "code");
  std::filesystem::last_write_time(draft, std::chrono::file_clock::from_sys(clock.now()));

  clock.advance(std::chrono::hours(23));
  service->list();
  CHECK(path_exists(draft));
  clock.advance(std::chrono::hours(2));
  service->list();
  CHECK_FALSE(path_exists(draft));
}

TEST_CASE_METHOD(LocalServiceFixture, "discovery gives --python its full path, or says that there is none") {
  Notices notices;
  CHECK(service->discover({}, notices) == local::Facts{});

  settings.python = "venv/python";
  CHECK(refusal([&] { service->discover({}, notices); }) == "--python: cannot find the program venv/python");

  const auto path = sandbox.write("venv/python", "");
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  CHECK(service->discover({}, notices).python_path == path);
}

}  // namespace train
