#pragma once

#include <string_view>

// The labels and annotations by which train recognises its jobs. Running jobs carry them, so they cannot change.
namespace train::k8s {

// Labels on every object and pod.
constexpr const char* kManagedByLabel = "app.kubernetes.io/managed-by";  // always "train"
constexpr const char* kJobLabel = "train/job";                           // the name of the job's object

// Labels on a search's ConfigMaps, which hold its notes and the code that its trials share.
constexpr const char* kSearchLabel = "train/search";  // the search's name, as a DNS label
constexpr const char* kNoteLabel = "train/note";      // the note's key

// Labels on pods.
constexpr const char* kKindLabel = "train/kind";  // the kind of the job's object, such as JobSet
constexpr const char* kRoleLabel = "train/role";

// Annotations on the job's object.
// The version of this whole scheme, so that an older train does not misread a newer one's job.
constexpr const char* kFormatAnnotation = "train/format";
constexpr std::string_view kFormatVersion = "1";
// The name as the user gave it. The object's own name may be shortened, or have characters replaced.
constexpr const char* kNameAnnotation = "train/name";
// The job's Identity, which tells a repeated submit from a different job of the same name.
constexpr const char* kDigestAnnotation = "train/digest";
constexpr const char* kPartsAnnotation = "train/parts";
// The roles and their sizes in rank order, as "chief:1,worker:5".
constexpr const char* kRolesAnnotation = "train/roles";
// The objects that the job owns, as "KIND/NAME,...".
constexpr const char* kObjectsAnnotation = "train/objects";
// Of a trial: the search's ConfigMaps that hold its code, in order.
constexpr const char* kSharedCodeAnnotation = "train/shared-code";
// The variables in the job's own Secret, whose name is the job's with this suffix.
constexpr const char* kSecretNames = "train/secrets";
constexpr const char* kOwnSecretSuffix = "-secrets";
// The job's record, and copies of the two parts of it that a list reads.
constexpr const char* kRecordAnnotation = "train/record";
constexpr const char* kSubmitterAnnotation = "train/submitter";
constexpr const char* kJobDirAnnotation = "train/job-dir";
// Set by cancel: when the job was stopped, and the reason if it is to count as failed.
constexpr const char* kStoppedAt = "train/stopped-at";
constexpr const char* kFailureAnnotation = "train/failure";
// Also set by cancel, because the pods that know it are then deleted: when the program started, or kNeverStarted.
constexpr const char* kStartedAt = "train/started-at";
constexpr const char* kNeverStarted = "never";
// Set by a wait that saw a replica fail, if the job's end then deleted that replica's pod. See culprit.hpp.
constexpr const char* kCulpritAnnotation = "train/culprit";
// Changed only to make the Training Operator look at the job, which it does on no timer.
constexpr const char* kNudgedAt = "train/nudged-at";

// Annotations on pods. `rank_of` computes a pod's rank from these two and the indexes below.
constexpr const char* kFirstRank = "train/first-rank";
constexpr const char* kPodsPerJob = "train/pods-per-job";
// kubectl's own annotation, so that it too picks our container when there is a sidecar.
constexpr const char* kMainContainer = "kubectl.kubernetes.io/default-container";

// Set on pods by controllers, as labels or annotations.
constexpr const char* kCompletionIndex = "batch.kubernetes.io/job-completion-index";  // within an Indexed Job
constexpr const char* kJobSetIndex = "jobset.sigs.k8s.io/job-index";                  // of the pod's Job in a JobSet
constexpr const char* kReplicaIndex = "training.kubeflow.org/replica-index";          // within a Kubeflow role
constexpr const char* kJobSetName = "jobset.sigs.k8s.io/jobset-name";                 // also on a JobSet's Jobs
constexpr const char* kRestartAttempt = "jobset.sigs.k8s.io/restart-attempt";         // a label of a JobSet's Jobs

// GKE reads from this annotation of a pod which TensorFlow its TPU Node is to run.
constexpr const char* kTpuVersionAnnotation = "tf-version.cloud-tpus.google.com";

// The label that puts a job into a Kueue LocalQueue.
constexpr const char* kQueueLabel = "kueue.x-k8s.io/queue-name";

}  // namespace train::k8s
