#include "core/submit/create.hpp"

#include "unit/support/testing.hpp"

namespace train {
namespace {

struct OneJobService : JobService {
  std::optional<JobStatus> create(const Job& job, const Plan&) override {
    actions += "create ";
    return held = JobStatus{.name = job.spec.name, .identity = job.identity};
  }
  void complete(const JobStatus&, const Job&, const Plan&) override { actions += "complete "; }
  std::optional<JobStatus> status(const std::string&) override { return held; }
  std::vector<JobStatus> list() override { return {}; }
  std::unique_ptr<LogReader> open_logs(const JobStatus&, const LogQuery&) override { return nullptr; }
  std::unique_ptr<JobWatch> watch(const JobStatus&, const LogQuery&, LogSink*) override { return nullptr; }
  void cancel(const JobStatus&, const std::string&) override { actions += "cancel "; }
  void remove(const JobStatus&) override {
    actions += "remove ";
    held.reset();
  }

  std::optional<JobStatus> held;
  std::string actions;
};

}  // namespace

TEST_CASE("a taken name is handled by --if-exists") {
  using enum State;
  struct Row {
    bool same;
    State state;
    Strings by_rule;
  };
  const auto row = GENERATE(values<Row>({{true, running, {"complete ", "complete ", "complete "}},
                                         {true, succeeded, {"refuse", "", "remove create "}},
                                         {true, failed, {"refuse", "remove create ", "remove create "}},
                                         {true, cancelled, {"refuse", "remove create ", "remove create "}},
                                         {false, running, {"refuse", "refuse", "refuse"}},
                                         {false, failed, {"refuse", "refuse", "remove create "}}}));
  const auto rule = GENERATE(range(0, 3));
  CAPTURE(row.same, name_of(row.state), rule);
  const Job job{.spec = {.name = "a"}, .identity = {"v1-mine"}};
  OneJobService service;
  service.held = {.name = "a", .identity = {row.same ? "v1-mine" : "v1-other"}, .state = row.state};
  FakeWorld world;
  try {
    create_or_attach(service, job, {}, static_cast<IfExists>(rule), world.context);
  } catch (const Error& error) {
    CHECK(error.kind() == ErrorKind::rejected);
    service.actions += "refuse";
  }
  CHECK(service.actions == row.by_rule[rule]);
}

TEST_CASE("the replica that failed first is named, and not the peers that lost it") {
  const Time time;
  const JobStatus status{
      .replicas = {{{RoleKind::chief, 0}, State::failed, 1, time}, {{RoleKind::worker, 1}, State::failed, 7, time}}};
  CHECK(describe_failure(status) == "worker-1 exited with code 7; then chief-0 exited with code 1");
}

}  // namespace train
