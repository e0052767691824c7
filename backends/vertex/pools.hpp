#pragma once

#include <string>
#include <vector>

#include "core/backend/status.hpp"
#include "core/spec/replicas.hpp"

// Vertex has no roles. A job has up to four worker pools, and a pool's position says what its replicas do.
// https://cloud.google.com/vertex-ai/docs/training/distributed-training
namespace train::vertex {

struct Pool {
  RoleKind role = RoleKind::chief;
  int first_rank = 0;
  int replicas = 0;
};

// By position. A pool that the job does not use has no replicas, and is left out if no other follows it.
std::vector<Pool> pools_of(const JobSpec& spec);

// The key under which a pool has its program and variables.
const char* task_key_of(const Value& pool);
const std::string& first_pool_variable(const Value& custom_job, std::string_view name);

// The task name under which Vertex logs its own messages.
constexpr const char* kServiceTask = "service";

// Each replica's name, by its task name, such as workerpool1-0.
StringMap replicas_by_task(const JobStatus& job);

}  // namespace train::vertex
