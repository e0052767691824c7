#pragma once

#include <string>
#include <vector>

#include "backends/common/kubernetes/settings.hpp"
#include "core/spec/job_spec.hpp"

// A pod's volumes, and where its main container mounts them.
namespace train::k8s {

// On a pod, this has GKE inject the sidecar that mounts gs:// buckets.
constexpr const char* kGcsFuseAnnotation = "gke-gcsfuse/volumes";

// `source` has the one key that gives the volume's type, as in {emptyDir: {}}.
void mount_volume(Value& container, Value& pod_template, const std::string& name, const std::string& path,
                  const Value& source);

// Adds shared memory, the job's scratch disks, the folders for its copies, and `mounts`. Throws if two volumes are
// mounted at one path.
void add_volumes(Value& container, Value& pod_template, const std::vector<Mount>& mounts, const JobSpec& spec,
                 const Settings& settings);

}  // namespace train::k8s
