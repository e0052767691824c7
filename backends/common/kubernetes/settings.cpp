#include "backends/common/kubernetes/settings.hpp"

namespace train::k8s {

std::vector<const Setting*> settings_with(const std::vector<const Setting*>& own) {
  std::vector all{&kKubeconfig,   &kContext, &kNamespace,       &kServiceAccount, &kImagePullSecret, &kCloud,
                  &kNodeSelector, &kVmSize,  &kInlineCodeLimit, &kCopyStorageKey, &kAzureClientId,   &kNewShare};
  all.insert(all.end(), own.begin(), own.end());
  return all;
}

Capabilities capabilities_with(Capabilities own) {
  using enum Feature;
  own.insert({{tpus, {Support::refused, "use --backend gke-tpu"}},
              {provider_settings,
               {Support::refused,
                "only Google's service has that; on a cluster, --k8s-service-account gives a job its identity and "
                "--start-timeout limits a wait"}},
              {run_time_limit, {Support::yes, "waiting for nodes counts"}}});
  for (const auto feature : {image,
                             entrypoint,
                             sizes,
                             gpus,
                             parameter_servers,
                             evaluators,
                             role_overrides,
                             caller_secrets,
                             stored_secrets,
                             labels,
                             mounts,
                             storage_secret,
                             scratch,
                             success_choice,
                             spot,
                             restarts,
                             grace_period,
                             ttl,
                             queue,
                             overlay,
                             cancel,
                             server_dry_run,
                             replica_exit_codes}) {
    own.insert({feature, {}});
  }
  return own;
}

DataAccess data_access() {
  using enum Uri::Kind;
  return {.mountable = {claim, nfs, gcs, s3, azure_blob, azure_files},
          .remedy = "put the data in a store with `train cp`, or send it with --source or --file"};
}

}  // namespace train::k8s
