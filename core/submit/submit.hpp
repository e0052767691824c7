#pragma once

#include "core/submit/create.hpp"
#include "core/submit/prepare.hpp"
#include "core/submit/session.hpp"

// Submitting a job, in two steps: plan_job and submit_job. A dry run stops after the first.
namespace train {

struct PlanOptions {
  PrepareOptions prepare;
  // Whether the service is asked for what only it knows. False for a dry run that stays offline.
  bool discover = true;
  // Whether a setting that would have no effect is an error.
  bool strict = false;
};

// Packs the code and renders the job. It changes nothing in the service.
// `notices` are those that came up while the spec was built; they are reported along with the new ones.
PlannedJob plan_job(Session& session, JobSpec spec, const PlanOptions& options, Notices notices = {});

// Whether the job is a search whose trials train has to start.
bool needs_steering(Session& session, const Job& job);

struct SubmitOptions {
  IfExists if_exists = IfExists::attach;
  // Whether a job whose name is taken gets a random suffix, rather than being the same job or a conflict.
  bool rename_if_taken = false;
};

// Uploads what the plan needs and creates the job. Safe to repeat, and to run twice at once.
// `planned` then holds what was sent, even if this throws. A search that needs steering gets no trial yet.
Submission submit_job(Session& session, PlannedJob& planned, const SubmitOptions& options);

}  // namespace train
