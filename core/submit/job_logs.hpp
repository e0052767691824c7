#pragma once

#include "core/backend/context.hpp"
#include "core/backend/job_service.hpp"
#include "core/submit/follow.hpp"
#include "core/submit/kept_logs.hpp"

// A job's whole log, from its service and from what its replicas have kept in the job dir.
namespace train {

// Delivers what has been logged so far. The job dir is read only if the service may have lost something.
void read_job_logs(JobService& service, const JobStatus& job, const LogQuery& query, LogSink& sink, Context& context);
// The same, and then each new line until the job has ended. `options` has the sink and the query.
void follow_job_logs(JobService& service, const JobStatus& job, FollowOptions options, Context& context);

// For a job that no service knows.
void read_kept_job(Store& store, const KeptJob& job, const LogQuery& query, LogSink& sink, Reporter& reporter);

}  // namespace train
