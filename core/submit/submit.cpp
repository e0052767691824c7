#include "core/submit/submit.hpp"

#include <fmt/format.h>

#include "core/base/unicode.hpp"
#include "core/os/random.hpp"
#include "core/submit/stage.hpp"

namespace train {

PlannedJob plan_job(Session& session, JobSpec spec, const PlanOptions& options, Notices notices) {
  auto& reporter = session.context().reporter;
  auto job = prepare_job(std::move(spec), session.info(), session.identifying_settings(), options.prepare, notices);

  // Render before connecting, so that a mistake is reported as one even when the service is out of reach.
  auto plan = session.backend().render(job);
  notices.flush(reporter, options.strict);
  if (options.discover) {
    const bool facts_changed = session.backend().discover(job, notices);
    if (facts_changed) plan = session.backend().render(job);
    notices.flush(reporter, options.strict);
  }
  plan.notices.flush(reporter, options.strict);
  return {std::move(job), std::move(plan)};
}

Submission submit_job(Session& session, PlannedJob& planned, const SubmitOptions& options) {
  auto& [job, plan] = planned;
  auto& service = session.service();
  if (options.rename_if_taken && service.status(job.spec.name)) {
    constexpr std::size_t kLongestStem = 120;  // leaves room for the suffix in a name's 128 characters
    rename_job(job, fmt::format("{}-{}", first_characters(job.spec.name, kLongestStem), random_hex(6)));
    plan = session.backend().render(job);
  }
  stage(plan, session.context());
  return create_or_attach(service, job, plan, options.if_exists, session.context());
}

}  // namespace train
