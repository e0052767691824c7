#pragma once

#include <string>
#include <vector>

#include "core/spec/replicas.hpp"

// The labels by which train knows its jobs. Stored jobs hold them, so neither their keys nor their values can change.
namespace train::vertex {

constexpr const char* kJobLabel = "train-job";
constexpr const char* kDigestLabel = "train-digest";
constexpr const char* kRolesLabel = "train-roles";

// The value of kJobLabel.
std::string job_label(const std::string& job_name);

// The value of kRolesLabel, such as "chief-1_worker-2", and the replicas that it stands for.
std::string roles_label(const JobSpec& spec);
std::vector<Replica> replicas_of_label(const std::string& label);

}  // namespace train::vertex
