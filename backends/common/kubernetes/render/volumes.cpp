#include "backends/common/kubernetes/render/volumes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "backends/common/kubernetes/render/storage.hpp"
#include "core/base/error.hpp"
#include "core/document/json.hpp"
#include "core/os/paths.hpp"

namespace train::k8s {
namespace {

// The modes let an image that is not root write. Without the limit, no folder in a flat bucket can be renamed.
// https://cloud.google.com/storage/docs/cloud-storage-fuse/cli-options
constexpr const char* kGcsMountOptions = "implicit-dirs,file-mode=777,dir-mode=777,rename-dir-limit=200000";

// One driver separates its options with commas, the other with spaces.
std::string azure_mount_options(const Uri& uri) {
  if (uri.kind == Uri::Kind::azure_files) return "dir_mode=0777,file_mode=0777,cache=strict,mfsymlinks,nobrl";

  std::string options = "-o allow_other --file-cache-timeout-in-seconds=120";
  if (uri.data_lake) options += " --use-adls=true";
  return options;
}

// The drivers list these in docs/driver-parameters.md, at https://github.com/kubernetes-sigs/azurefile-csi-driver and
// https://github.com/kubernetes-sigs/blob-csi-driver.
Value azure_volume_attributes(const Uri& uri, const std::string& key_secret, const Settings& settings) {
  Value attributes;
  attributes.set(uri.kind == Uri::Kind::azure_files ? "shareName" : "containerName", uri.container);
  if (key_secret.empty()) {
    attributes.set("storageAccount", uri.account);
    attributes.set("clientID", settings.azure_client_id);
    attributes.set("mountWithWorkloadIdentityToken", "true");
  } else {
    attributes.set("secretName", key_secret);
  }
  if (uri.suffix != "core.windows.net") attributes.set("storageEndpointSuffix", uri.suffix);
  attributes.set("mountOptions", azure_mount_options(uri));
  return attributes;
}

Value pvc_source(const std::string& name) { return Map{{"persistentVolumeClaim", Map{{"claimName", name}}}}; }

Value csi_source(const Uri& uri, const Value& attributes) {
  return Map{{"csi", Map{{"driver", csi_driver_for(uri.kind)}, {"volumeAttributes", attributes}}}};
}

Value storage_source(const Mount& mount, const Uri& uri, const JobSpec& spec, const Settings& settings) {
  if (uri.kind == Uri::Kind::pvc) return pvc_source(uri.container);
  if (uri.kind == Uri::Kind::s3) return pvc_source(s3_pvc_name(uri));
  if (uri.kind == Uri::Kind::nfs) return Map{{"nfs", Map{{"server", uri.account}, {"path", "/" + uri.path}}}};
  if (uri.is_azure()) {
    return csi_source(uri, azure_volume_attributes(uri, azure_key_secret(mount, spec, settings), settings));
  }
  return csi_source(uri, Map{{"bucketName", uri.container}, {"mountOptions", kGcsMountOptions}});
}

Value scratch_source(const Scratch& disk) {
  const Value pvc_spec = Map{{"accessModes", Strings{"ReadWriteOnce"}},
                             {"resources", Map{{"requests", Map{{"storage", format_quantity(disk.bytes)}}}}}};
  return Map{{"ephemeral", Map{{"volumeClaimTemplate", Map{{"spec", pvc_spec}}}}}};
}

void add_volume(Value& pod_template, const std::string& name, const Value& source) {
  Value volume = Map{{"name", name}};
  for (const auto& [key, value] : source.members()) volume.set(key, value);
  pod_template.slot("spec").slot("volumes").push(std::move(volume));
}

void mount_storage(Value& container, Value& pod_template, const std::vector<Mount>& mounts, const JobSpec& spec,
                   const Settings& settings) {
  // A pod that has one PVC as two volumes never starts, so mounts of one source share a volume.
  StringMap volume_by_source;
  for (const auto& mount : mounts) {
    const auto uri = parse_uri(mount.source);
    const auto source = storage_source(mount, uri, spec, settings);
    const auto new_name = fmt::format("data-{}", volume_by_source.size());
    const auto [volume, is_new_source] = volume_by_source.emplace(to_canonical_json(source), new_name);
    const auto& name = volume->second;
    if (is_new_source) add_volume(pod_template, name, source);

    Value volume_mount = Map{{"name", name}, {"mountPath", mount.path}};
    // An NFS volume already names its directory.
    if (uri.kind != Uri::Kind::nfs) volume_mount.set_unless_empty("subPath", uri.path);
    volume_mount.set_unless_empty("readOnly", mount.read_only);
    container.slot("volumeMounts").push(std::move(volume_mount));

    if (uri.kind == Uri::Kind::gcs) pod_template.slot("metadata").slot("annotations").set(kGcsFuseAnnotation, "true");
  }
}

// Any user can write to these, whatever the image has at their paths.
void mount_folders_for_copies(Value& container, Value& pod_template, const JobSpec& spec) {
  int count = 0;
  for (const auto& mount : spec.mounts) {
    const auto holds_it = [&](const Scratch& disk) {
      return path_below(normal_path(disk.path), mount.path).has_value();
    };
    if (!mount.is_copy || std::ranges::any_of(spec.scratch, holds_it)) continue;
    mount_volume(container, pod_template, fmt::format("copy-{}", count), mount.path, Map{{"emptyDir", Map()}});
    ++count;
  }
}

void check_mount_paths_differ(const Value& container) {
  std::set<std::string> paths;
  for (const auto& volume_mount : container["volumeMounts"].items()) {
    const auto& path = volume_mount["mountPath"].text();
    const bool is_new = paths.insert(path).second;
    if (!is_new) throw usage_error("train itself mounts something at " + path, "choose another path");
  }
}

}  // namespace

void mount_volume(Value& container, Value& pod_template, const std::string& name, const std::string& path,
                  const Value& source) {
  add_volume(pod_template, name, source);
  container.slot("volumeMounts").push(Map{{"name", name}, {"mountPath", path}});
}

void add_volumes(Value& container, Value& pod_template, const std::vector<Mount>& mounts, const JobSpec& spec,
                 const Settings& settings) {
  // The default /dev/shm of 64 MiB makes PyTorch's data loaders crash with a bus error.
  mount_volume(container, pod_template, "train-shm", "/dev/shm", Map{{"emptyDir", Map{{"medium", "Memory"}}}});

  for (std::size_t index = 0; index < spec.scratch.size(); ++index) {
    const auto& disk = spec.scratch[index];
    mount_volume(container, pod_template, fmt::format("scratch-{}", index), disk.path, scratch_source(disk));
  }

  mount_folders_for_copies(container, pod_template, spec);
  mount_storage(container, pod_template, mounts, spec, settings);
  check_mount_paths_differ(container);
}

}  // namespace train::k8s
