#pragma once

#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"
#include "core/backend/setting.hpp"
#include "core/spec/replicas.hpp"

namespace train::vertex {

inline const Setting kProject{"project", "PROJECT", "The Google Cloud project (default: gcloud's)"};

// The labels by which train knows its jobs. Stored jobs hold them, so they cannot change.
constexpr const char* kJobLabel = "train-job";
constexpr const char* kDigestLabel = "train-digest";
// "chief-1_worker-2": a label holds neither colons nor commas.
constexpr const char* kRolesLabel = "train-roles";

// The pool of the replica of each rank. The first pool holds one replica, even in a job with no chief.
std::size_t pool_of(const Replica& replica, int rank);

std::string mount_path(const Mount& mount);
Plan render(const Job& job);

}  // namespace train::vertex
