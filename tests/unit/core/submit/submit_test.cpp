#include "core/submit/submit.hpp"

#include "unit/support/fake_service.hpp"
#include "unit/support/rendering.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

const Setting kFlavorSetting{.name = "flavor", .identifies = true};

// Renders for version 1 of its service, until it has discovered the real one.
struct VersionedBackend : Backend {
  struct Configured : ConfiguredBackend {
    explicit Configured(const VersionedBackend& owner) : backend(owner) {}

    [[nodiscard]] Plan render(const Job& job) const override {
      backend.steps.emplace_back("render");
      Plan plan{.body = Map{{"name", job.spec.name}, {"version", version}}};
      if (version == 1) plan.notices.ignored("version 1 ignores something");
      return plan;
    }

    bool discover(const Job&, Notices&) override {
      backend.steps.emplace_back("discover");
      const bool changed = version != backend.real_version;
      version = backend.real_version;
      return changed;
    }

    JobService& service() override { return backend.service; }

    const VersionedBackend& backend;
    int version = 1;
  };

  explicit VersionedBackend(FakeClock& clock) : service(clock) {}

  [[nodiscard]] const BackendInfo& info() const override { return description; }
  [[nodiscard]] std::unique_ptr<ConfiguredBackend> configure(const SettingValues&, Context&) const override {
    steps.emplace_back("configure");
    return std::make_unique<Configured>(*this);
  }

  BackendInfo description{.name = "x", .settings = {&kFlavorSetting, &kRegion}};
  int real_version = 1;
  mutable FakeService service;
  mutable Strings steps;
};

struct SubmitFixture : FakeWorld {
  PlannedJob plan(const PlanOptions& options, const std::string& keys = {}) {
    return plan_job(session, spec_from_yaml("name: a\nshell: 'true'\n" + keys), options);
  }

  VersionedBackend backend{clock};
  Session session{backend, {}, context};
};

}  // namespace

TEST_CASE_METHOD(SubmitFixture, "a job is rendered again only if discovery corrects an assumption") {
  SECTION("an offline dry run") {
    backend.real_version = 2;
    CHECK(plan({.discover = false}).plan.body["version"].integer() == 1);
    CHECK(backend.steps == Strings{"configure", "render"});
  }
  SECTION("the assumption holds") {
    plan({});
    CHECK(backend.steps == Strings{"configure", "render", "discover"});
    CHECK(reporter.lines == Strings{"version 1 ignores something"});
  }
  SECTION("the assumption is wrong, so the first plan's notices do not count") {
    backend.real_version = 2;
    CHECK(plan({.strict = true}).plan.body["version"].integer() == 2);
    CHECK(backend.steps == Strings{"configure", "render", "discover", "render"});
    CHECK(reporter.lines.empty());
  }
  CHECK(backend.service.calls.empty());
}

TEST_CASE_METHOD(SubmitFixture, "--strict refuses an ignored setting, before connecting if it can") {
  const std::string hint = " | remove that setting, or run without --strict";

  CHECK(refusal([&] { plan({.strict = true}, "spot: true"); }) == "backend x ignores --spot" + hint);
  CHECK(backend.steps == Strings{"configure", "render"});
  CHECK(refusal([&] { plan({.strict = true}); }) == "version 1 ignores something" + hint);
}

TEST_CASE_METHOD(SubmitFixture, "a mistake in the job is reported before the backend's settings are parsed") {
  CHECK(contains(refusal([&] { plan({}, "maxRunTime: 1h"); }), "does not support --max-run-time"));
  CHECK(backend.steps.empty());
}

TEST_CASE_METHOD(SubmitFixture, "a backend that connects in the background starts before the job is prepared") {
  backend.description.connects_in_background = true;

  CHECK(contains(refusal([&] { plan({.discover = false}, "maxRunTime: 1h"); }), "does not support --max-run-time"));
  CHECK(backend.steps.empty());
  CHECK(contains(refusal([&] { plan({}, "maxRunTime: 1h"); }), "does not support --max-run-time"));
  CHECK(backend.steps == Strings{"configure"});
}

TEST_CASE_METHOD(SubmitFixture, "only a backend's identifying settings count towards the digest") {
  const Session configured(backend, setting_values(backend, {{"flavor", "mild"}, {"region", "north"}}), context);
  CHECK(configured.identifying_settings() == StringMap{{"flavor", "mild"}});
}

TEST_CASE_METHOD(SubmitFixture, "a repeated submit attaches, or gets a new name if it asks for one") {
  auto planned = plan({});
  CHECK(submit_job(session, planned, {.rename_if_taken = true}).status.name == "a");
  CHECK_FALSE(submit_job(session, planned, {}).created);

  const auto renamed = submit_job(session, planned, {.rename_if_taken = true});
  CHECK(renamed.created);
  CHECK(renamed.status.name.starts_with("a-"));
  CHECK(planned.plan.body["name"].text() == renamed.status.name);
}

}  // namespace train
