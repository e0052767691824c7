#include "backends/common/kubernetes/render/storage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/kubernetes/client/kinds.hpp"
#include "backends/common/kubernetes/render/objects.hpp"
#include "backends/common/secret_lookups.hpp"
#include "core/base/error.hpp"
#include "core/document/yaml.hpp"
#include "core/spec/names.hpp"

namespace train::k8s {
namespace {

constexpr std::size_t kMaxDnsLabelLength = 63;

Value pvc_object(const std::string& name, const std::string& name_space, const std::string& storage_class,
                 const std::string& size) {
  Value metadata = Map{{"name", name}};
  metadata.set_unless_empty("namespace", name_space);
  const Value spec = Map{{"accessModes", Strings{"ReadWriteMany"}},
                         {"storageClassName", storage_class},
                         {"resources", Map{{"requests", Map{{"storage", size}}}}}};
  return Map{{"apiVersion", kPvc.api_version}, {"kind", kPvc.name}, {"metadata", metadata}, {"spec", spec}};
}

// AKS's own StorageClasses delete a share's data along with its PVC. This one keeps it.
Value azure_files_storage_class(const std::string& account) {
  const std::string name = account.empty() ? "train-azure-files" : "train-azure-files-" + account;
  const Strings mount_options{"dir_mode=0777", "file_mode=0777", "uid=0", "gid=0", "mfsymlinks", "cache=strict"};
  Value storage_class = Map{{"apiVersion", kStorageClass.api_version},
                            {"kind", kStorageClass.name},
                            {"metadata", Map{{"name", name}}},
                            {"provisioner", csi_driver_for(Uri::Kind::azure_files)},
                            {"reclaimPolicy", "Retain"},
                            {"allowVolumeExpansion", true},
                            {"mountOptions", mount_options}};
  if (!account.empty()) storage_class.slot("parameters").set("storageAccount", account);
  return storage_class;
}

void add_copied_azure_key(Plan& plan, const std::string& secret_name, const Uri& uri, const JobSpec& spec,
                          const Settings& settings) {
  auto secret = new_object(kSecret, secret_name, spec, settings);
  secret.set("stringData", Map{{kAzureAccountNameKey, uri.account}});
  const auto index = add_secret(plan, std::move(secret));
  reserve_secret_key(plan, index, kAzureAccountKeyKey, azure_account_key_of(uri));
}

// `account_by_secret` has the Secrets of the mounts before this one.
void add_azure_login(Plan& plan, const Mount& mount, const JobSpec& spec, const Settings& settings,
                     StringMap& account_by_secret) {
  const auto uri = parse_uri(mount.source);
  const auto secret_name = azure_key_secret(mount, spec, settings);
  if (secret_name.empty()) return;

  if (account_by_secret.contains(secret_name)) {
    const auto& account = account_by_secret.at(secret_name);
    if (account == uri.account) return;
    // The driver reads the account from the Secret, and would mount that account's share of the same name.
    throw usage_error(
        fmt::format("the Secret {} cannot serve both the accounts {} and {}", secret_name, account, uri.account),
        "give each its own with --mount source=URI,path=DIR,secret=NAME");
  }
  account_by_secret[secret_name] = uri.account;

  if (copies_azure_key(mount, settings)) {
    add_copied_azure_key(plan, secret_name, uri, spec, settings);
  } else if (mount.secret.empty() && !has_azure_login(spec, settings)) {
    plan.notices.warn(
        fmt::format("no credentials are given for the account {}, so the pods look for the Secret {}; to use others, "
                    "give --storage-secret, --copy-storage-key or --azure-client-id",
                    uri.account, secret_name));
  }
}

// A user cannot read the driver's version. An older one ignores the request for a token, and fetches the account's key.
std::string workload_identity_requirements(const Uri& uri) {
  const bool is_share = uri.kind == Uri::Kind::azure_files;
  return fmt::format(
      "--azure-client-id requires the {} or later, and the role {} on {}; with an older driver, use --storage-secret",
      is_share ? "Azure Files CSI driver 1.35" : "Azure Blob CSI driver 1.27",
      is_share ? "Storage File Data SMB MI Admin" : "Storage Blob Data Contributor", uri.account);
}

// A StorageClass and a PVC for each --new-share.
List new_share_objects(const Settings& settings) {
  List objects;
  for (const auto& share : settings.new_shares.get()) {
    // The shares of one account use the same class.
    const auto storage_class = azure_files_storage_class(share.account);
    if (std::ranges::find(objects, storage_class) == objects.end()) objects.push_back(storage_class);

    objects.push_back(pvc_object(share.pvc, settings.cluster.name_space, name_of_object(storage_class),
                                 format_quantity(share.bytes)));
  }
  return objects;
}

}  // namespace

std::string csi_driver_for(Uri::Kind kind) {
  switch (kind) {
    case Uri::Kind::azure_files: return "file.csi.azure.com";
    case Uri::Kind::azure_blob: return "blob.csi.azure.com";
    case Uri::Kind::gcs: return "gcsfuse.csi.storage.gke.io";
    case Uri::Kind::s3: return "s3.csi.aws.com";
    default: return {};
  }
}

bool has_azure_login(const JobSpec& spec, const Settings& settings) {
  return !spec.storage_secret.empty() || settings.copy_storage_key || !settings.azure_client_id.empty();
}

std::string azure_key_secret(const Mount& mount, const JobSpec& spec, const Settings& settings) {
  const auto account = parse_uri(mount.source).account;
  if (!mount.secret.empty()) return mount.secret;
  if (settings.copy_storage_key) return fmt::format("{}-key-{}", dns_name(spec.name), account);
  if (!spec.storage_secret.empty()) return spec.storage_secret;
  if (!settings.azure_client_id.empty()) return {};
  // The name that the drivers themselves use by default.
  return fmt::format("azure-storage-account-{}-secret", account);
}

bool copies_azure_key(const Mount& mount, const Settings& settings) {
  return settings.copy_storage_key && mount.secret.empty();
}

std::string s3_pvc_name(const Uri& bucket) { return dns_name("s3-" + bucket.container, kMaxDnsLabelLength); }

std::string s3_pvc_manifest(const Uri& bucket, const std::string& name_space) {
  const auto pvc_name = s3_pvc_name(bucket);
  // Each namespace needs a volume of its own, and two volumes with one handle would count as one.
  const auto volume_name = name_space + "-" + pvc_name;
  // Kubernetes requires a size, which the driver ignores.
  const std::string size = "1Ti";

  auto pvc = pvc_object(pvc_name, name_space, /*storage_class=*/"", size);
  pvc.slot("spec").set("volumeName", volume_name);

  const Value csi = Map{{"driver", csi_driver_for(bucket.kind)},
                        {"volumeHandle", volume_name},
                        {"volumeAttributes", Map{{"bucketName", bucket.container}}}};
  const Value volume_spec = Map{{"accessModes", pvc["spec"]["accessModes"]},
                                {"capacity", Map{{"storage", size}}},
                                {"storageClassName", ""},
                                {"persistentVolumeReclaimPolicy", "Retain"},
                                {"claimRef", pvc["metadata"]},
                                {"mountOptions", Strings{"allow-delete", "allow-overwrite", "allow-other"}},
                                {"csi", csi}};
  const Value volume = Map{{"apiVersion", "v1"},
                           {"kind", "PersistentVolume"},
                           {"metadata", Map{{"name", volume_name}}},
                           {"spec", volume_spec}};

  return trim(to_yaml(Map{{"apiVersion", "v1"}, {"kind", "List"}, {"items", List{volume, pvc}}}));
}

void note_s3_pvcs(const std::vector<Mount>& mounts, const Settings& settings, Notices& notices) {
  const std::string name_space = settings.cluster.name_space.empty() ? "default" : settings.cluster.name_space;
  for (const auto& mount : mounts) {
    const auto uri = parse_uri(mount.source);
    if (uri.kind != Uri::Kind::s3) continue;
    notices.note(fmt::format("{} requires the PVC {}, which an administrator creates once, from this manifest:\n{}",
                             uri.root().text(), s3_pvc_name(uri), s3_pvc_manifest(uri, name_space)));
  }
}

void add_storage(Plan& plan, const std::vector<Mount>& mounts, const JobSpec& spec, const Settings& settings) {
  StringMap account_by_secret;
  for (const auto& mount : mounts) {
    const auto uri = parse_uri(mount.source);
    plan.notices.note(fmt::format("mount: {} at {}", mount.source, mount.path));

    if (uri.is_azure()) {
      add_azure_login(plan, mount, spec, settings, account_by_secret);
      const bool uses_workload_identity = azure_key_secret(mount, spec, settings).empty();
      if (uses_workload_identity) plan.notices.warn(workload_identity_requirements(uri));
    } else if (!mount.secret.empty()) {
      throw usage_error("--mount: only Azure storage accepts a secret",
                        "other mounts authenticate as --k8s-service-account");
    }
  }

  std::ranges::move(new_share_objects(settings), std::back_inserter(plan.shared));
  plan.shared.insert(plan.shared.end(), settings.claims_in_file.begin(), settings.claims_in_file.end());
}

}  // namespace train::k8s
