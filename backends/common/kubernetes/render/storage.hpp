#pragma once

#include <string>
#include <vector>

#include "backends/common/kubernetes/settings.hpp"
#include "core/backend/plan.hpp"
#include "core/spec/job_spec.hpp"

// What must exist in the cluster for a job's mounts: CSI drivers, Secrets with storage keys, and PVCs.
namespace train::k8s {

// The keys that Azure's CSI drivers read from a Secret.
constexpr const char* kAzureAccountNameKey = "azurestorageaccountname";
constexpr const char* kAzureAccountKeyKey = "azurestorageaccountkey";

// The CSI driver that mounts this kind of storage; empty if Kubernetes needs none.
std::string csi_driver_for(Uri::Kind kind);

// Whether the user has chosen how Azure mounts authenticate.
bool has_azure_login(const JobSpec& spec, const Settings& settings);
// The Secret that holds an Azure mount's storage key; empty for a workload identity.
std::string azure_key_secret(const Mount& mount, const JobSpec& spec, const Settings& settings);
// Whether that Secret is created with the job, from the key that this machine has.
bool copies_azure_key(const Mount& mount, const Settings& settings);

// S3's CSI driver mounts a bucket only through a PVC, which an administrator must create.
std::string s3_pvc_name(const Uri& bucket);
// The YAML for that PVC and its PersistentVolume.
std::string s3_pvc_manifest(const Uri& bucket, const std::string& name_space);
// Shows that manifest for each bucket among `mounts`.
void note_s3_pvcs(const std::vector<Mount>& mounts, const Settings& settings, Notices& notices);

// Adds to `plan` the Secrets and PVCs that train creates for `mounts`, and notes about those that it expects to exist.
void add_storage(Plan& plan, const std::vector<Mount>& mounts, const JobSpec& spec, const Settings& settings);

}  // namespace train::k8s
