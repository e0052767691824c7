#include "backends/common/kubernetes/render/volumes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/kubernetes/client/kinds.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "core/base/error.hpp"
#include "core/document/yaml.hpp"
#include "core/spec/names.hpp"

namespace train::k8s {
namespace {

Value claim_object(const std::string& name, const std::string& name_space, const std::string& storage_class,
                   const std::string& size) {
  Value metadata = Map{{"name", name}};
  metadata.set_if("namespace", name_space);
  return Map{{"apiVersion", "v1"},
             {"kind", kClaim.name},
             {"metadata", metadata},
             {"spec", Map{{"accessModes", Strings{"ReadWriteMany"}},
                          {"storageClassName", storage_class},
                          {"resources", Map{{"requests", Map{{"storage", size}}}}}}}};
}

Value azure_attributes(const Uri& uri, const std::string& secret, const SettingValues& settings) {
  const bool files = uri.kind == Uri::Kind::azure_files;
  Value attributes = Map{{files ? "shareName" : "containerName", uri.container}};
  attributes.set_if("secretName", secret);
  if (secret.empty()) {
    merge_into(attributes, Map{{"storageAccount", uri.account},
                               {"clientID", settings.get(kAzureClientId)},
                               {"mountWithWorkloadIdentityToken", "true"}});
  }
  if (uri.suffix != "core.windows.net") attributes.set("storageEndpointSuffix", uri.suffix);
  // One driver separates its options with commas, the other with spaces.
  attributes.set("mountOptions", files ? "dir_mode=0777,file_mode=0777,cache=strict,mfsymlinks,nobrl"
                                       : std::string("-o allow_other --file-cache-timeout-in-seconds=120") +
                                             (uri.data_lake ? " --use-adls=true" : ""));
  return attributes;
}

Value volume_source(const Uri& uri, const std::string& secret, const SettingValues& settings) {
  switch (uri.kind) {
    case Uri::Kind::claim: return Map{{"persistentVolumeClaim", Map{{"claimName", uri.container}}}};
    case Uri::Kind::s3: return Map{{"persistentVolumeClaim", Map{{"claimName", s3_claim(uri)}}}};
    case Uri::Kind::nfs: return Map{{"nfs", Map{{"server", uri.account}, {"path", "/" + uri.path}}}};
    default: break;
  }
  const auto attributes = uri.is_azure() ? azure_attributes(uri, secret, settings)
                                         : Map{{"bucketName", uri.container}, {"mountOptions", "implicit-dirs"}};
  return Map{{"csi", Map{{"driver", driver_for(uri.kind)}, {"volumeAttributes", attributes}}}};
}

}  // namespace

std::string driver_for(Uri::Kind kind) {
  switch (kind) {
    case Uri::Kind::azure_files: return "file.csi.azure.com";
    case Uri::Kind::azure_blob: return "blob.csi.azure.com";
    case Uri::Kind::gcs: return "gcsfuse.csi.storage.gke.io";
    case Uri::Kind::s3: return "s3.csi.aws.com";
    default: return {};
  }
}

bool has_azure_login(const JobSpec& spec, const SettingValues& settings) {
  return !spec.storage_secret.empty() || settings.is_on(kCopyStorageKey) || settings.has(kAzureClientId);
}

std::string key_secret(const Mount& mount, const JobSpec& spec, const SettingValues& settings) {
  const auto account = parse_uri(mount.source).account;
  if (!mount.secret.empty()) return mount.secret;
  if (settings.is_on(kCopyStorageKey)) return fmt::format("{}-key-{}", dns_name(spec.name), account);
  if (!spec.storage_secret.empty() || settings.has(kAzureClientId)) return spec.storage_secret;
  return fmt::format("azure-storage-account-{}-secret", account);  // the drivers' own convention
}

std::string s3_claim(const Uri& bucket) { return dns_name("s3-" + bucket.container, 63); }

std::string s3_manifest(const Uri& bucket, const std::string& name_space) {
  const auto name = s3_claim(bucket);
  // Two volumes with one handle would count as one.
  const auto volume_name = name_space + "-" + name;
  const std::string size = "1Ti";  // required, and not used
  auto claim = claim_object(name, name_space, "", size);
  claim.slot("spec").set("volumeName", volume_name);
  const Value csi = Map{{"driver", driver_for(bucket.kind)},
                        {"volumeHandle", volume_name},
                        {"volumeAttributes", Map{{"bucketName", bucket.container}}}};
  const Value volume = Map{{"apiVersion", "v1"},
                           {"kind", "PersistentVolume"},
                           {"metadata", Map{{"name", volume_name}}},
                           {"spec", Map{{"accessModes", claim["spec"]["accessModes"]},
                                        {"capacity", Map{{"storage", size}}},
                                        {"storageClassName", ""},
                                        {"persistentVolumeReclaimPolicy", "Retain"},
                                        {"claimRef", claim["metadata"]},
                                        {"mountOptions", Strings{"allow-delete", "allow-overwrite", "allow-other"}},
                                        {"csi", csi}}}};
  return trim(to_yaml(Map{{"apiVersion", "v1"}, {"kind", "List"}, {"items", List{volume, claim}}}));
}

List new_shares(const SettingValues& settings) {
  List objects;
  for (const auto& text : settings.all(kNewShare)) {
    StringMap keys{{"size", "100Gi"}};
    for (const auto& item : split(text, ",")) {
      const auto parts = split_once(item, "=").value_or(std::pair{"claim", item});
      if (!contains({"claim", "size", "account"}, parts.first))
        throw usage_error("--new-share: unknown key " + parts.first, "write it like data,size=20Gi,account=acct");
      keys[parts.first] = parts.second;
    }
    const auto account = keys["account"];
    if (keys["claim"].empty() || !only_alnum_or(keys["claim"], "-.") || !only_alnum_or(account, ""))
      throw usage_error("--new-share: '" + text + "' names no valid claim and account");
    const auto class_name = "train-azure-files" + (account.empty() ? "" : "-" + account);
    // AKS's own classes would delete the data with the claim.
    Value storage_class =
        Map{{"apiVersion", kStorageClass.api_version},
            {"kind", kStorageClass.name},
            {"metadata", Map{{"name", class_name}}},
            {"provisioner", driver_for(Uri::Kind::azure_files)},
            {"reclaimPolicy", "Retain"},
            {"allowVolumeExpansion", true},
            {"mountOptions", split("dir_mode=0777 file_mode=0777 uid=0 gid=0 mfsymlinks cache=strict", " ")}};
    if (!account.empty()) storage_class.slot("parameters").set("storageAccount", account);
    if (std::ranges::count(objects, storage_class) == 0) objects.push_back(storage_class);
    objects.push_back(
        claim_object(keys["claim"], settings.get(kNamespace), class_name, format_quantity(parse_bytes(keys["size"]))));
  }
  return objects;
}

void add_mounts(Value& container, Value& pod_template, const std::vector<Mount>& mounts, const JobSpec& spec,
                const SettingValues& settings) {
  // A pod that has one claim as two volumes never starts, so mounts of one source share theirs.
  List sources;
  for (const auto& mount : mounts) {
    const auto uri = parse_uri(mount.source);
    auto source = volume_source(uri, uri.is_azure() ? key_secret(mount, spec, settings) : "", settings);
    const auto index = std::ranges::find(sources, source) - sources.begin();
    const auto name = fmt::format("data-{}", index);
    if (index == std::ssize(sources)) {
      sources.push_back(source);
      source.edit_members().insert(source.members().begin(), {"name", name});
      pod_template.slot("spec").slot("volumes").push(std::move(source));
    }
    Value entry = Map{{"name", name}, {"mountPath", mount.path}};
    if (uri.kind != Uri::Kind::nfs) entry.set_if("subPath", uri.path);
    entry.set_if("readOnly", mount.read_only);
    container.slot("volumeMounts").push(std::move(entry));
    if (uri.kind == Uri::Kind::gcs)
      pod_template.slot("metadata").slot("annotations").set("gke-gcsfuse/volumes", "true");
  }
}

}  // namespace train::k8s
