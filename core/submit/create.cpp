#include "core/submit/create.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/submit/follow.hpp"

namespace train {
namespace {

// What to do about the job that holds the name.
enum class Resolution : std::uint8_t { attach, await_stop, replace, refuse };

Resolution resolve_name_conflict(const JobStatus& existing, const Job& job, IfExists policy, bool tried_to_create) {
  if (existing.state == State::cancelling && policy != IfExists::attach) return Resolution::await_stop;

  const bool same_job = existing.identity.digest == job.identity.digest;
  if (!has_ended(existing.state)) return same_job ? Resolution::attach : Resolution::refuse;

  // Once we have tried to create the job, an equal one is the result of that or of an equal submit beside ours.
  // It must not run again just because it ended quickly.
  if (same_job && tried_to_create) return Resolution::attach;

  if (policy == IfExists::replace) return Resolution::replace;
  if (policy == IfExists::retry && same_job) {
    return existing.state == State::succeeded ? Resolution::attach : Resolution::replace;
  }
  return Resolution::refuse;
}

Error already_ran_error(const JobStatus& existing) {
  const auto* policy = existing.state == State::succeeded ? "replace" : "retry";
  return {ErrorKind::rejected,
          fmt::format("job {} has already run, and ended as {}", existing.name, name_of(existing.state)),
          fmt::format("run it again with --if-exists {}, or choose another name", policy)};
}

Error name_taken_error(const JobStatus& existing, const Job& job) {
  if (existing.identity.digest == job.identity.digest) return already_ran_error(existing);

  auto message = fmt::format("another job named {} exists ({})", existing.name, name_of(existing.state));
  const auto keys = differences(existing.identity, job.identity);
  if (!keys.empty()) message += "; it differs in " + join(keys, ", ");

  if (has_ended(existing.state)) {
    return {ErrorKind::rejected, message, "choose another name, or give --if-exists replace"};
  }
  return {ErrorKind::rejected, message,
          fmt::format("choose another name, or end that job with `train delete {}`", shell_quote(existing.name))};
}

}  // namespace

Submission create_or_attach(JobService& service, const Job& job, const Plan& plan, IfExists policy, Context& context,
                            bool& was_sent) {
  constexpr int kMaxRounds = 20;
  constexpr Milliseconds kPauseBetweenCreates{100};

  // If the name is taken, this has sent nothing and counts as a look: the job there may have ended long ago.
  if (service.creates_cheaply(job, plan)) {
    was_sent = true;
    if (auto created = service.create(job, plan)) return {.status = std::move(*created), .created = true};
    was_sent = false;
  }

  // Another submit may take or free the name between any two requests, so each round looks again.
  bool tried_to_create = false;
  for (int round = 0; round < kMaxRounds; ++round) {
    auto existing = service.status(job.spec.name);
    if (!existing) {
      was_sent = true;
      auto created = service.create(job, plan);
      if (created) return {.status = std::move(*created), .created = true};
      // The job that took the name is usually visible at once, so the first lost race needs no pause.
      if (tried_to_create) context.clock.sleep(kPauseBetweenCreates);
      tried_to_create = true;
      continue;
    }

    switch (resolve_name_conflict(*existing, job, policy, tried_to_create)) {
      case Resolution::attach:
        was_sent = true;
        // A cancel may have deleted parts of the job, to keep it from starting again.
        if (is_active(existing->state)) service.complete(*existing, job, plan);
        // The service may have accepted it only now.
        if (existing->native_id.empty()) existing = service.status(job.spec.name).value_or(*existing);
        return {.status = std::move(*existing), .created = false};
      case Resolution::await_stop:
        context.reporter.note(fmt::format("waiting for the cancelled job {} to stop", existing->name));
        await_end(service, *existing, context.clock);
        break;
      case Resolution::replace:
        service.prepare_to_replace(job);
        context.reporter.note(
            fmt::format("replacing job {}, which ended as {}", existing->name, name_of(existing->state)));
        service.remove(*existing);
        break;
      case Resolution::refuse: throw name_taken_error(*existing, job);
    }
  }
  throw Error(ErrorKind::rejected, fmt::format("the name {} is taken by a job that cannot be read", job.spec.name),
              "choose another name");
}

}  // namespace train
