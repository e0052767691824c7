#pragma once

#include "backends/common/kubernetes/status/pods.hpp"
#include "core/base/time.hpp"

// When an event happened, and whose it is.
// https://kubernetes.io/docs/reference/kubernetes-api/cluster-resources/event-v1/
namespace train::k8s {

// An event that repeats is one object, with two times.
Time first_seen(const Value& event);
Time last_seen(const Value& event);
// `events` are in the order of their names, as the server lists them.
List newest_first(List events);

// Whether the job creates its pods through Jobs, which then get the events about them.
bool has_child_jobs(const Value& job);
// Whether the event is about this job, or about the JobSet or a Job that a controller made for it.
bool is_about_job(const Value& event, const Value& job);
// Whether the object that the event is about has since created one of `pods`.
bool has_created_pod_since(const Value& event, const Pods& pods);

}  // namespace train::k8s
