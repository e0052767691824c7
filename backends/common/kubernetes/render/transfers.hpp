#pragma once

#include <optional>
#include <vector>

#include "backends/common/kubernetes/render/layout.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

// What the launcher copies with no CSI driver: data into a pod, and folders and logs to the job dir.
namespace train::k8s {

// The job's Secret with its grants has the job's name and this suffix.
constexpr const char* kGrantsSuffix = "-grants";
// An annotation of that Secret, if the job runs without it too.
constexpr const char* kOptionalAnnotation = "train/optional";
// The suffix of the ConfigMap that tells pods their job's UID, and its one key.
constexpr const char* kInstanceSuffix = "-instance";
constexpr const char* kInstanceKey = "instance";
// That key's value until a submit has created the job. It stays if a dry run is given to `kubectl create`.
constexpr const char* kUnknownInstance = "unknown";

// What a pod template must know of the copies.
struct Transfers {
  // Only those that the copies need.
  LauncherFeatures features;
  Strings launcher_options;
  // More sources for the projected volume that holds the launcher.
  List files;

  [[nodiscard]] bool need_launcher() const { return !launcher_options.empty(); }
};

// Adds the Secret and the ConfigMap to `plan`. In `mounts`, replaces each copy with the mount that it is made from, if
// it needs one. Throws if a copy cannot be made; logs that cannot be kept only get a note.
Transfers plan_transfers(const Job& job, const Settings& settings, const Layout& layout, std::vector<Mount>& mounts,
                         Plan& plan);

// For a job that keeps logs in a job dir that train has mounted for no other reason, and that a grant can reach: the
// same job without that mount. Nothing for any other job.
std::optional<JobSpec> without_job_dir_mount(const JobSpec& spec);

}  // namespace train::k8s
