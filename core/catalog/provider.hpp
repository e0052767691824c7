#pragma once

#include "core/base/text.hpp"
#include "core/document/fields.hpp"

// The parts of a job file that come from one cloud provider's services, which today is Google. The rest of core/
// reads, writes and applies them through these neutral names.
namespace train {

// Job files and digests hold these keys, so they can never change.
constexpr const char* kProviderKey = "google";
constexpr const char* kImageInstallsPackagesKey = "executorImage";
constexpr const char* kOutputVariablesKey = "vertexOutputVariables";

// Reads the map under a job's kProviderKey into `settings`, and keeps the settings that it does not name.
void read_provider_settings(const Field& map, Value& settings);
// The same map for a job file, always in one order, however the settings were given.
Value write_provider_settings(const Value& settings);

// Reads the map under a role's kProviderKey.
Value read_provider_role_settings(const Field& map);

// The variables that tell a program where to save, each with its folder under the job dir.
const StringMap& output_variables();

// Whether the image is that of the provider's reduction server, which sums the gradients of other replicas.
bool is_reduction_server_image(const std::string& image);

// Programs written for Vertex AI or AI Platform read this, whatever their framework. It belongs to those programs and
// not to one backend, since they must run unchanged on every other.
constexpr const char* kClusterSpecVariable = "CLUSTER_SPEC";
// What that variable calls a worker pool: "workerpool0" for the first.
std::string cluster_spec_pool_name(int position);

}  // namespace train
