#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backends/common/deferred_setting.hpp"
#include "backends/common/kubernetes/client/kubeconfig.hpp"
#include "core/backend/setting.hpp"
#include "core/base/error.hpp"
#include "core/document/value.hpp"

// The settings and facts that the Kubernetes backends share.
namespace train::k8s {

inline const Setting kKubeconfig{.name = "kubeconfig",
                                 .placeholder = "FILE",
                                 .help = "The kubeconfig (default: $KUBECONFIG, then ~/.kube/config)",
                                 .trust = Setting::Trust::user_only,
                                 .locates = true,
                                 .local_path = Setting::LocalPath::yes};
inline const Setting kContext{.name = "context",
                              .placeholder = "NAME",
                              .help = "The kubeconfig context (default: the current context)",
                              .locates = true};
inline const Setting kNamespace{.name = "namespace",
                                .placeholder = "NAME",
                                .help = "The namespace (default: the context's)",
                                .short_name = 'n',
                                .locates = true};
inline const Setting kServiceAccount{.name = "k8s-service-account",
                                     .placeholder = "NAME",
                                     .help = "The service account that the pods run as",
                                     .identifies = true};
inline const Setting kImagePullSecret{.name = "image-pull-secret",
                                      .placeholder = "NAME",
                                      .help = "A Secret with the credentials for a private registry",
                                      .repeats = true,
                                      .identifies = true};
inline const Setting kCloud{
    .name = "cloud",
    .placeholder = "CLOUD",
    .help = "The cluster's cloud, for selecting GPU and spot nodes (default: detected at submit)",
    .choices = {"aks", "gke", "eks", "none"}};
inline const Setting kNodeSelector{.name = "node-selector",
                                   .placeholder = "KEY=VALUE",
                                   .help = "Run only on nodes with this label",
                                   .repeats = true,
                                   .identifies = true};
inline const Setting kPodSecurity{
    .name = "pod-security",
    .placeholder = "LEVEL",
    .help = "The Pod Security Standard to meet; restricted pods do not run as root (default: detected at submit)",
    .choices = {"baseline", "restricted"},
    .identifies = true};
inline const Setting kInlineCodeLimit{
    .name = "inline-code-limit",
    .placeholder = "SIZE",
    .help = "The largest code archive to send in ConfigMaps (default: 2Mi, at most 8Mi)"};
inline const Setting kAzureClientId{.name = "azure-client-id",
                                    .placeholder = "ID",
                                    .help =
                                        "Mount Azure storage as this workload identity, with no key (requires CSI "
                                        "driver 1.35 for Files, 1.27 for Blob)",
                                    .identifies = true};
inline const Setting kNewShare{.name = "new-share",
                               .placeholder = "PVC[,size=S][,account=A]",
                               .help = "Create this PVC on a new Azure file share, whose data is never deleted",
                               .repeats = true};
inline const Setting kPvcImage{.name = "pvc-image",
                               .placeholder = "IMAGE",
                               .help = "The image of the pod that reaches pvc://, such as busybox (default: --image)"};
inline const Setting kPvcUser{.name = "pvc-user",
                              .placeholder = "UID[:GID]",
                              .help = "The user of that pod (default: the image's, or as for a restricted job)"};

// No flag gives this: it is a PVC of a native file, as JSON.
inline const Setting kClaimInFile{.name = "claim-in-file", .repeats = true};

// Only for the backends that render a Job or a JobSet.
inline const Setting kWorkload{.name = "workload",
                               .placeholder = "KIND",
                               .help = "Render a Job or a JobSet (default: a Job where one is enough)",
                               .choices = {"job", "jobset"}};

enum class Cloud : std::uint8_t { none, aks, gke, eks };
// As --cloud spells it.
std::string cloud_name(Cloud cloud);

enum class Workload : std::uint8_t { job, job_set };

// https://kubernetes.io/docs/concepts/security/pod-security-standards/
enum class PodSecurity : std::uint8_t { baseline, restricted };

// One --new-share.
struct NewShare {
  std::string pvc;
  std::int64_t bytes = 0;
  // Empty to let the CSI driver choose the storage account.
  std::string account;
};

// --pvc-user.
struct UserIds {
  std::int64_t user = 0;
  std::int64_t group = 0;
};

// A string is empty if its flag was not given.
struct Settings {
  ClusterChoice cluster;
  std::string service_account;
  Strings image_pull_secrets;
  // Each of these two is unset to have it detected.
  std::optional<Cloud> cloud;
  std::optional<PodSecurity> pod_security;
  DeferredSetting<StringMap> node_selectors;
  std::string vm_size;
  DeferredSetting<std::int64_t> inline_code_limit;
  bool copy_storage_key = false;
  std::string azure_client_id;
  DeferredSetting<std::vector<NewShare>> new_shares;
  List claims_in_file;
  std::string pvc_image;
  DeferredSetting<std::optional<UserIds>> pvc_user;
};

// What a submit learns from the cluster. The defaults are what an offline dry run assumes.
struct Facts {
  // Detected only if --cloud is not given, and the job depends on it.
  Cloud cloud = Cloud::none;
  // Whether the PVCs of s3:// mounts were looked up, and any missing one reported with its manifest.
  bool s3_pvcs_were_checked = false;
  // Detected only if --pod-security is not given.
  PodSecurity pod_security = PodSecurity::baseline;
  // OpenShift gives each pod a user and a group, and refuses others. Detected only if the pods would name one.
  bool assigns_user_ids = false;
  // Assumed, unless the job would use a JobSet and the cluster turns out to have none.
  bool has_job_set = true;
  // Whether the job has to be a JobSet, because this cluster's Jobs cannot end before all their pods have.
  bool needs_job_set_to_end = false;
  // Whether the cluster has no CSI driver for the job dir. Looked up only if the job can do without that mount.
  bool lacks_job_dir_driver = false;

  bool operator==(const Facts&) const = default;
};

// The shared settings, followed by a backend's `own`.
std::vector<const Setting*> settings_with(const std::vector<const Setting*>& own);

Settings parse_settings(const SettingValues& values);
// Nothing if --workload is not given.
std::optional<Workload> parse_workload(const SettingValues& values);

// The cloud to render for: the one that --cloud names, or else the detected one.
Cloud cloud_of(const Settings& settings, const Facts& facts);
// Whether to render for the restricted standard, by --pod-security or else by detection.
bool is_restricted(const Settings& settings, const Facts& facts);

}  // namespace train::k8s
