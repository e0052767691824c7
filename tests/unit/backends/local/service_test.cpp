#include "backends/local/service.hpp"

#include <filesystem>

#include "backends/local/job_folder.hpp"
#include "core/spec/names.hpp"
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
