#include "core/submit/create.hpp"

#include "unit/support/fake_service.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

struct CreateFixture : FakeWorld {
  static JobStatus same_job(State state) {
    return {.name = "a", .identity = {"v1-mine", "image:0001"}, .state = state};
  }
  static JobStatus other_job(State state) {
    return {.name = "a", .identity = {"v1-other", "image:0002"}, .state = state};
  }

  Submission submit(IfExists policy) { return create_or_attach(service, job, {}, policy, context, was_sent); }

  // The calls that the service got, and then what came of them.
  std::string outcome(IfExists policy) {
    std::string result;
    try {
      result = submit(policy).created ? "created" : "attached";
    } catch (const Error& error) {
      result = error.kind() == ErrorKind::rejected ? "refused" : error.what();
    }
    service.calls.push_back(result);
    return join(service.calls, " ");
  }

  Job job{.spec = {.name = "a"}, .identity = {"v1-mine", "image:0001"}};
  FakeService service{clock};
  bool was_sent = false;
};

}  // namespace

TEST_CASE_METHOD(CreateFixture, "a create that is tried before any look does not count as a lost race") {
  service.is_cheap_to_create = true;
  service.job = same_job(State::succeeded);
  service.on_create = [] { return std::nullopt; };

  CHECK(outcome(IfExists::attach) == "create refused");
  CHECK_FALSE(was_sent);
}

TEST_CASE("a taken name is handled by --if-exists") {
  using enum State;
  struct Row {
    std::optional<JobStatus> existing;
    // With attach, retry and replace.
    Strings outcomes;
  };
  const auto same = CreateFixture::same_job;
  const auto other = CreateFixture::other_job;
  const std::string replaced = "remove create created";
  const std::vector<Row> rows{
      {std::nullopt, {"create created", "create created", "create created"}},
      {same(running), {"complete attached", "complete attached", "complete attached"}},
      {same(succeeded), {"refused", "attached", replaced}},
      {same(failed), {"refused", replaced, replaced}},
      {same(cancelled), {"refused", replaced, replaced}},
      {same(cancelling), {"attached", replaced, replaced}},
      {other(running), {"refused", "refused", "refused"}},
      {other(failed), {"refused", "refused", replaced}},
      {other(cancelling), {"refused", "refused", replaced}},
  };

  for (const auto& row : rows) {
    const auto existing = row.existing.value_or(JobStatus());
    CAPTURE(existing.identity.digest, name_of(existing.state));
    Strings outcomes;
    for (const auto policy : {IfExists::attach, IfExists::retry, IfExists::replace}) {
      CreateFixture fixture;
      fixture.service.job = row.existing;
      fixture.service.timeline = [&](int) {
        return JobStatus{.name = "a", .identity = existing.identity, .state = cancelled};
      };
      outcomes.push_back(fixture.outcome(policy));
    }
    CHECK(outcomes == row.outcomes);
  }
}

TEST_CASE_METHOD(CreateFixture, "a refused name comes with the reason and the way out") {
  const std::vector<std::pair<JobStatus, std::string>> rows{
      {same_job(State::succeeded),
       "job a has already run, and ended as SUCCEEDED | run it again with --if-exists replace, or choose another name"},
      {same_job(State::failed),
       "job a has already run, and ended as FAILED | run it again with --if-exists retry, or choose another name"},
      {other_job(State::failed),
       "another job named a exists (FAILED); it differs in image | choose another name, or give --if-exists replace"},
      {other_job(State::running),
       "another job named a exists (RUNNING); it differs in image | choose another name, or end that job with `train "
       "delete a`"},
  };
  for (const auto& [existing, message] : rows) {
    service.job = existing;
    CHECK(refusal([&] { submit(IfExists::attach); }) == message);
  }
}

TEST_CASE("a submit that loses the race for a name attaches to its twin, and never runs it again") {
  const std::vector<std::pair<JobStatus, std::string>> rows{
      {CreateFixture::same_job(State::running), "create complete attached"},
      {CreateFixture::same_job(State::failed), "create attached"},
      {CreateFixture::other_job(State::running), "create refused"},
  };
  for (const auto& row : rows) {
    CreateFixture fixture;
    fixture.service.on_create = [&] {
      fixture.service.job = row.first;
      return std::nullopt;
    };
    CHECK(fixture.outcome(IfExists::replace) == row.second);
    CHECK(fixture.clock.slept() == Seconds(0));
  }
}

TEST_CASE_METHOD(CreateFixture, "a name that is taken by an invisible job is given up on") {
  service.on_create = [] { return std::nullopt; };

  CHECK(refusal([&] { submit(IfExists::attach); }) ==
        "the name a is taken by a job that cannot be read | choose another name");
  CHECK(service.calls.size() == 20);
  CHECK(clock.slept() == Milliseconds(1900));
}

}  // namespace train
