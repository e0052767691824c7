#pragma once

#include <vector>

#include "core/backend/capabilities.hpp"
#include "core/backend/setting.hpp"
#include "core/storage/path_map.hpp"

// What the Kubernetes backends declare in common.
namespace train::k8s {

inline const Setting kKubeconfig{.name = "kubeconfig",
                                 .placeholder = "FILE",
                                 .help = "The kubeconfig (default: $KUBECONFIG, then ~/.kube/config)",
                                 .trust = Setting::Trust::user_only,
                                 .local_path = Setting::LocalPath::yes};
inline const Setting kContext{
    .name = "context", .placeholder = "NAME", .help = "The kubeconfig's context (default: its current one)"};
inline const Setting kNamespace{
    .name = "namespace", .placeholder = "NAME", .help = "The namespace (default: the context's)", .short_name = 'n'};
inline const auto kServiceAccount = identifying(
    {.name = "k8s-service-account", .placeholder = "NAME", .help = "The service account that the pods run as"});
inline const auto kImagePullSecret = identifying(
    {.name = "image-pull-secret", .placeholder = "NAME", .help = "A Secret with a registry's login", .repeats = true});
inline const Setting kCloud{.name = "cloud",
                            .placeholder = "CLOUD",
                            .help = "Whose node labels choose GPUs and spot nodes (default: found out at submit)",
                            .choices = {"aks", "gke", "eks", "none"}};
inline const auto kNodeSelector = identifying({.name = "node-selector",
                                               .placeholder = "KEY=VALUE",
                                               .help = "Run only on nodes with this label",
                                               .repeats = true});
inline const Setting kInlineCodeLimit{
    .name = "inline-code-limit",
    .placeholder = "SIZE",
    .help = "How much packed code may travel in ConfigMaps (default: 2Mi, at most 8Mi)"};
inline const auto kAzureClientId =
    identifying({"azure-client-id", "ID", "Mount Azure storage as this workload identity, with no key"});
inline const Setting kNewShare{.name = "new-share",
                               .placeholder = "CLAIM[,size=S][,account=A]",
                               .help = "Make pvc://CLAIM a new Azure file share, whose data is never deleted",
                               .repeats = true};
inline const Setting kWorkload{.name = "workload",
                               .placeholder = "KIND",
                               .help = "Render a Job or a JobSet (default: a Job where one is enough)",
                               .choices = {"job", "jobset"}};

// The common ones, then `own`.
std::vector<const Setting*> settings_with(const std::vector<const Setting*>& own);
// The common ones, where `own` does not speak.
Capabilities capabilities_with(Capabilities own);

DataAccess data_access();

}  // namespace train::k8s
