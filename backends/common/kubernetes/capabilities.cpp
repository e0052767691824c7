#include "backends/common/kubernetes/capabilities.hpp"

namespace train::k8s {

Capabilities capabilities_with(Capabilities own) {
  using enum Feature;
  const Capabilities shared{
      {image, {}},
      {entrypoint, {}},
      {sizes, {}},
      {gpus, {}},
      {tpus, {Support::refused, "use --backend gke-tpu"}},
      {parameter_servers, {}},
      {evaluators, {}},
      {role_overrides, {}},
      {caller_secrets, {}},
      {stored_secrets, {}},
      {labels, {}},
      {mounts, {}},
      {copied_mounts, {}},
      {save_dirs, {}},
      {kept_logs, {}},
      {replica_access, {}},
      {storage_secret, {}},
      {scratch, {}},
      {spot, {}},
      {success_choice, {}},
      {restarts, {}},
      {run_time_limit,
       {Support::yes,
        "counts the wait for nodes but not for a queue; starts again after a preemption or a JobSet's restart"}},
      {grace_period, {}},
      {ttl, {}},
      {queue, {}},
      {overlay, {}},
      {role_overlays, {}},
      {provider_settings,
       {Support::refused,
        "only Vertex AI supports this; on a cluster, --k8s-service-account gives a job its identity and "
        "--start-timeout limits a wait"}},
      {cancel, {}},
      {server_dry_run, {}},
      {replica_exit_codes, {Support::yes, "an evicted replica is not always named unless `train` is waiting"}},
  };

  // insert() keeps the entries that are already there.
  own.insert(shared.begin(), shared.end());
  return own;
}

DataAccess data_access() {
  using enum Uri::Kind;
  return {.mountable = {pvc, nfs, gcs, s3, azure_blob, azure_files},
          .remedy = "put the data in a store with `train cp`, or send it with --source or --file"};
}

}  // namespace train::k8s
