#include "core/submit/submit.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/base/unicode.hpp"
#include "core/os/random.hpp"
#include "core/submit/job_uri.hpp"
#include "core/submit/stage.hpp"

namespace train {
namespace {

std::string with_random_suffix(const std::string& name) {
  constexpr std::size_t kSuffixDigits = 6;
  constexpr std::size_t kMaxStemLength = 120;  // leaves room for the suffix in a name's 128 characters
  return fmt::format("{}-{}", first_characters(name, kMaxStemLength), random_hex(kSuffixDigits));
}

}  // namespace

PlannedJob plan_job(Session& session, JobSpec spec, const PlanOptions& options, Notices notices) {
  auto& reporter = session.context().reporter;
  spec = without_ignored_roles(std::move(spec), session.info().name, session.info().capabilities, notices);
  check_for_job_uris(spec, notices);
  // Making such a service starts its connection, which then gets ready while the code is packed.
  if (options.discover && session.info().connects_in_background) session.own_service();
  auto job = prepare_job(std::move(spec), session.info(), session.identifying_settings(), options.prepare, notices);
  session.set_job_image(job.spec.image);

  // Render before connecting, so that a mistake is reported as one even when the service is unreachable.
  auto plan = session.backend().render(job);
  notices.flush(reporter, options.strict);

  if (options.discover) {
    const bool facts_changed = session.backend().discover(job, notices);
    if (facts_changed) plan = session.backend().render(job);
    notices.flush(reporter, options.strict);
  }

  // Only the final plan's notices are reported: an earlier plan's may rest on wrong assumptions.
  session.backend().check_local_files(job, plan.notices);
  plan.notices.flush(reporter, options.strict);
  return {std::move(job), std::move(plan)};
}

bool needs_steering(Session& session, const Job& job) { return job.spec.search && !session.backend().runs_search(job); }

Submission submit_job(Session& session, PlannedJob& planned, const SubmitOptions& options) {
  auto& job = planned.job;
  auto& plan = planned.plan;
  const bool is_steered = needs_steering(session, job);
  auto& service = is_steered ? session.service() : session.own_service();
  if (options.rename_if_taken && service.status(job.spec.name)) {
    rename_job(job, with_random_suffix(job.spec.name));
    plan = session.backend().render(job);
  }

  if (!is_steered) stage(plan, session.context());
  auto submission = create_or_attach(service, job, plan, options.if_exists, session.context(), planned.was_sent);
  if (!is_steered) session.backend().announce_outputs(job, submission.status, session.context().reporter);
  return submission;
}

}  // namespace train
