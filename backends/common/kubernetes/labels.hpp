#pragma once

#include <string_view>

// The labels and annotations by which train knows its jobs. Running jobs hold them, so they cannot change.
namespace train::k8s {

// Labels, on every object and pod.
constexpr const char* kManagedBy = "app.kubernetes.io/managed-by";
constexpr const char* kJobLabel = "train/job";
// Labels on pods.
constexpr const char* kKindLabel = "train/kind";
constexpr const char* kRoleLabel = "train/role";

// Annotations on the job.
constexpr const char* kFormat = "train/format";
constexpr std::string_view kFormatVersion = "1";
constexpr const char* kName = "train/name";
constexpr const char* kDigest = "train/digest";
constexpr const char* kParts = "train/parts";
constexpr const char* kRoles = "train/roles";
// The objects that go with the job, as "KIND/NAME,...".
constexpr const char* kObjects = "train/objects";
// The variables in the job's own Secret, whose name is the job's with this suffix.
constexpr const char* kSecretNames = "train/secrets";
constexpr const char* kOwnSecretSuffix = "-secrets";
// Set by cancel: when, and why if the job is to count as failed.
constexpr const char* kStoppedAt = "train/stopped-at";
constexpr const char* kFailure = "train/failure";

// Annotations on pods. A pod's rank is the first rank, plus its Job's index times the pods per Job, plus its index.
constexpr const char* kFirstRank = "train/first-rank";
constexpr const char* kPodsPerJob = "train/pods-per-job";
// kubectl's own, so that it also picks our container beside any sidecar.
constexpr const char* kMainContainer = "kubectl.kubernetes.io/default-container";

// Where controllers put a pod's index.
constexpr const char* kCompletionIndex = "batch.kubernetes.io/job-completion-index";
constexpr const char* kJobSetIndex = "jobset.sigs.k8s.io/job-index";
constexpr const char* kReplicaIndex = "training.kubeflow.org/replica-index";
constexpr const char* kJobSetName = "jobset.sigs.k8s.io/jobset-name";
constexpr const char* kQueueLabel = "kueue.x-k8s.io/queue-name";

}  // namespace train::k8s
