#pragma once

#include "backends/common/kubernetes/status/pods.hpp"
#include "core/backend/status.hpp"
#include "core/document/value.hpp"

// What a job's object and its pods say about the job. Nothing here sends a request.
namespace train::k8s {

// The reason of a job that its deadline has ended.
constexpr const char* kRanOutOfTime = "it ran longer than --max-run-time";

// Whether train created the object as a job.
bool is_our_job(const Value& object);
// Whether train created the object for a job of this name.
bool has_labels_of_job(const Value& object, const Value& job);
// By Kueue, by a person, or by `stop_job`.
bool is_suspended(const Value& job);
// Its controller has declared it succeeded or failed.
bool is_finished(const Value& job);
// A TFJob, PyTorchJob, JAXJob or XGBoostJob.
bool is_operator_job(const Value& job);
// An operator job whose pods are replaced when they end by a signal.
bool restarts_by_exit_code(const Value& job);
// It failed because of a replica: not by --max-run-time, and not because train stopped it.
bool failed_by_replica(const Value& job, const Pods& pods);
// Makes the replicas' failures the job's reason. At least one of them must have failed.
void blame_failed_replicas(JobStatus& status);

// `pods` is also empty for a user who has no permission to list them. Diagnosis adds why a job is waiting.
JobStatus read_status(const Value& job, const Pods& pods);
// For `train list`, which does not read the pods that have succeeded. So the replicas of those pods are wrong.
JobStatus read_overview(const Value& job, const Pods& pods);

}  // namespace train::k8s
