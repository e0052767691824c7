#include "core/submit/create.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/os/signals.hpp"
#include "core/submit/follow.hpp"

namespace train {
namespace {

Error name_taken(const JobStatus& existing, const Job& job) {
  const auto state = name_of(existing.state);
  const auto remove = "train delete " + shell_quote(existing.name);
  if (existing.identity.digest == job.identity.digest) {
    return {ErrorKind::rejected, fmt::format("job {} has already run, and ended as {}", existing.name, state),
            fmt::format("run it again with --if-exists {}, or choose another name",
                        existing.state == State::succeeded ? "replace" : "retry")};
  }
  const auto keys = differences(existing.identity, job.identity);
  return {ErrorKind::rejected,
          fmt::format("another job named {} exists ({}){}", existing.name, state,
                      keys.empty() ? "" : "; it differs in " + join(keys, ", ")),
          has_ended(existing.state) ? "choose another name, or give --if-exists replace"
                                    : fmt::format("choose another name, or end that job with `{}`", remove)};
}

}  // namespace

Submission create_or_attach(JobService& service, const Job& job, const Plan& plan, IfExists policy, Context& context) {
  constexpr int kMostRounds = 20;
  // Once we have tried to create the job, a twin is the result of that or of an equal submit beside ours.
  bool tried = false;
  for (int round = 0; round < kMostRounds; ++round) {
    auto existing = service.status(job.spec.name);
    if (!existing) {
      if (auto created = service.create(job, plan)) return {std::move(*created), true};
      if (std::exchange(tried, true)) context.clock.sleep(Milliseconds(100));
      continue;
    }
    if (existing->state == State::cancelling && policy != IfExists::attach) {
      context.reporter.note(fmt::format("waiting for the cancelled job {} to stop", existing->name));
      await_end(service, *existing, context.clock);
      continue;
    }
    const bool same = existing->identity.digest == job.identity.digest;
    const bool ended = has_ended(existing->state);
    if (same && (tried || !ended || (policy == IfExists::retry && existing->state == State::succeeded))) {
      if (!ended) service.complete(*existing, job, plan);
      return {std::move(*existing), false};
    }
    if (!ended || policy == IfExists::attach || (policy == IfExists::retry && !same)) throw name_taken(*existing, job);
    context.reporter.note(fmt::format("replacing job {}, which ended as {}", existing->name, name_of(existing->state)));
    service.remove(*existing);
  }
  throw Error(ErrorKind::rejected, fmt::format("the name {} stays taken by a job that cannot be read", job.spec.name),
              "choose another name");
}

}  // namespace train
