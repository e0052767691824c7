#pragma once

#include <optional>
#include <vector>

#include "core/backend/status.hpp"

// What a job's object and its pods say, with no request.
namespace train::k8s {

using Pods = std::vector<const Value*>;
Pods pointers_to(const List& pods);

bool is_our_job(const Value& object);
// Selects the job's pods, and perhaps some that an earlier job of its name has left.
StringMap pod_selector(const Value& job);
bool belongs_to(const Value& pod, const Value& job);
int rank_of(const Value& pod);
// The name and the status of the container that runs the program.
const std::string& main_container(const Value& pod);
const Value& main_status(const Value& pod);
bool is_suspended(const Value& job);

// `pods` is empty also for a user who may not list them.
JobStatus read_status(const Value& job, const Pods& pods);
// For a list, which reads only the pods that still run: the job's state, and no replicas.
JobStatus read_overview(const Value& job, const Pods& live_pods);

}  // namespace train::k8s
