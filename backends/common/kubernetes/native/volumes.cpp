#include "backends/common/kubernetes/native/volumes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "backends/common/kubernetes/native/config_files.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "core/document/json.hpp"
#include "core/os/paths.hpp"

namespace train::k8s {
namespace {

// clang-format off
const Strings kVolumeKeys{
    "name", "awsElasticBlockStore", "azureDisk", "azureFile", "cephfs", "cinder", "configMap", "csi", "downwardAPI",
    "emptyDir", "ephemeral", "fc", "flexVolume", "flocker", "gcePersistentDisk", "gitRepo", "glusterfs", "hostPath",
    "image", "iscsi", "nfs", "persistentVolumeClaim", "photonPersistentDisk", "portworxVolume", "projected", "quobyte",
    "rbd", "scaleIO", "secret", "storageos", "vsphereVolume"};
// clang-format on

struct PodVolume {
  std::string name;
  Field whole;
  // Its one key besides the name, such as `nfs`.
  Field source;
};

PodVolume read_pod_volume(const Field& volume) {
  const auto fields = native_fields(volume, kVolumeKeys);
  const auto name = fields.required("name").text();
  const auto sources = fields.unread();
  if (sources.size() > 1) throw sources[1].error("a volume has one source");
  // With none, it is an emptyDir.
  return {.name = name, .whole = volume, .source = sources.empty() ? volume.member("emptyDir") : sources.front()};
}

// Nothing for a volume that only a pod can have.
std::optional<Mount> storage_of(const Field& source, bool is_at_home) {
  const auto& value = source.value();
  Mount mount{.read_only = value["readOnly"].is_true()};
  if (source.key() == "persistentVolumeClaim") {
    mount.source = "pvc://" + native_fields(source, {"claimName", "readOnly"}).required("claimName").text();
  } else if (source.key() == "nfs") {
    const auto fields = native_fields(source, {"server", "path", "readOnly"});
    mount.source = fmt::format("nfs://{}{}", fields.required("server").text(), fields.required("path").text());
  } else if (!is_at_home && value["driver"].text() == "gcsfuse.csi.storage.gke.io") {
    mount.source = "gs://" + value["volumeAttributes"]["bucketName"].text();
  } else {
    return std::nullopt;
  }
  return mount;
}

// A submit creates it, as kubectl would.
void create_with_job(const Field& claim, JobImport& import) {
  Value metadata = Map{{"name", claim.value()["metadata"]["name"]}};
  Value spec = claim.value()["spec"];
  for (const auto* key : {"labels", "annotations"}) metadata.set_unless_empty(key, claim.value()["metadata"][key]);
  const Value object =
      Map{{"apiVersion", "v1"}, {"kind", "PersistentVolumeClaim"}, {"metadata", metadata}, {"spec", spec}};
  if (!import.request().destination) {
    import.ignore(claim, "a job file cannot hold a PVC; create it with kubectl");
  } else if (!contains(import.job.settings.all(kClaimInFile), to_json(object))) {
    import.job.settings.put(kClaimInFile, to_json(object));
  }
}

class VolumeReader {
 public:
  VolumeReader(const Fields& pod_spec, const std::vector<Field>& other_containers, PodImport& pod)
      : pod_(pod), import_(pod.import) {
    for (const auto& volume : pod_spec.items("volumes")) volumes_.push_back(read_pod_volume(volume));
    for (const auto& container : other_containers) {
      for (const auto& mount : container.value()["volumeMounts"].items()) shared_.insert(mount["name"].text());
    }
  }

  void read(const Fields& container) {
    for (const auto& mount : container.items("volumeMounts")) read_mount(mount);
    for (const auto& volume : volumes_) {
      const bool is_replaced = replaced_.contains(volume.name) && !kept_.contains(volume.name);
      if (import_.is_at_home()) {
        if (const auto claim = claim_in_file(volume)) create_with_job(*claim, import_);
        if (!is_replaced || shared_.contains(volume.name)) pod_.pod_overlay().slot("volumes").push(for_overlay(volume));
      } else if (!is_replaced) {
        import_.ignore(volume.whole, "the program does not mount it");
      }
    }
  }

 private:
  std::optional<Field> claim_in_file(const PodVolume& volume) {
    if (volume.source.key() != "persistentVolumeClaim") return std::nullopt;
    return pod_.manifest.use("PersistentVolumeClaim", volume.source.value()["claimName"].text());
  }

  std::optional<std::vector<ConfigFile>> files_in_file(const PodVolume& volume) {
    if (volume.source.key() != "configMap") return std::nullopt;
    const auto config_map = pod_.manifest.use("ConfigMap", volume.source.value()["name"].text());
    return config_map ? std::optional(files_of_config_map(volume.source, *config_map)) : std::nullopt;
  }

  Value for_overlay(const PodVolume& volume) {
    const auto files = files_in_file(volume);
    return files ? as_annotation_volume(volume.name, *files, pod_) : volume.whole.value();
  }

  void read_mount(const Field& field) {
    const auto fields = native_fields(
        field, {"name", "mountPath", "readOnly", "subPath", "subPathExpr", "mountPropagation", "recursiveReadOnly"});
    const auto name = fields.required("name");
    const auto volume = std::ranges::find(volumes_, name.text(), &PodVolume::name);
    if (volume == volumes_.end()) throw name.error(fmt::format("the pod has no volume {}", name.text()));

    const auto path = normal_path("/" + fields.required("mountPath").text());
    std::string part;
    fields.read("subPath", part);
    bool is_read_only = false;
    fields.read("readOnly", is_read_only);
    const bool is_ordinary = fields.unread().empty();
    replaced_.insert(volume->name);

    if (path == "/dev/shm") {
      import_.job.notices.note(field.location() + ": train gives every replica a large /dev/shm itself");
      return;
    }
    if (std::ranges::count(import_.given().mounts, path, &Mount::path) > 0) return;

    auto storage = storage_of(volume->source, import_.is_at_home());
    // A pod that has one PVC as two volumes never starts.
    if (import_.is_at_home() && (!storage || !is_ordinary || shared_.contains(volume->name))) {
      kept_.insert(volume->name);
      pod_.container_overlay().slot("volumeMounts").push(field.value());
      return;
    }
    if (const auto expression = fields["subPathExpr"])
      throw expression->error("only a pod can have this", "use subPath");
    import_.ignore_unread(fields);

    if (storage && !is_new_and_empty(*volume, *storage)) {
      storage->source = join_path(trim_trailing(storage->source, '/'), part);
      storage->path = path;
      storage->read_only = storage->read_only || is_read_only;
      pod_.pod.mounts.push_back({.mount = *storage, .field = field, .volume = volume->whole.value()});
    } else if (!import_.is_supplied(path)) {
      replace_volume(*volume, path, part);
    }
  }

  // The file creates such a PVC, so a folder can stand in for it.
  bool is_new_and_empty(const PodVolume& volume, const Mount& storage) {
    if (import_.is_at_home() || !claim_in_file(volume)) return false;
    return !find_map_rule(import_.given().path_map, storage.source);
  }

  // For a backend that has no pods.
  void replace_volume(const PodVolume& volume, const std::string& path, const std::string& part) {
    const auto& kind = volume.source.key();
    const auto files = files_in_file(volume);
    const bool starts_empty = kind == "emptyDir" || kind == "ephemeral" || kind == "persistentVolumeClaim";
    const auto host_path = join_path(volume.source.value()["path"].text(), part);
    const auto remedy = fmt::format("give --mount source=LOCATION,path={}", shell_quote(path));

    if (kind == "hostPath" && import_.runs_here() && path_exists(host_path)) {
      import_.attach(volume.source, {.source = host_path, .path = path});
    } else if (starts_empty && !pod_.has_command) {
      import_.ignore(volume.whole, fmt::format("the program must create {} itself", path));
    } else if (starts_empty) {
      pod_.prelude.add(fmt::format("mkdir -p {} || exit", place_of(path)));
      import_.job.notices.note(
          fmt::format("{}: {} is a folder on each replica's own disk, and is not kept; to keep it, {}",
                      volume.source.location(), path, remedy));
    } else if (files && pod_.has_command) {
      write_files(*files, path, part);
    } else {
      import_.require(volume.source, fmt::format("only the cluster has what is at {}", path), remedy);
    }
  }

  void write_files(const std::vector<ConfigFile>& files, const std::string& path, const std::string& part) {
    const auto place = place_of(path);
    for (const auto& file : files) {
      const auto below = part.empty() ? std::optional(file.path) : path_below(part, file.path);
      if (below) pod_.prelude.add(command_to_write(file, below->empty() ? place : place + shell_quote("/" + *below)));
    }
  }

  // A word for the shell. On this machine the path is not the job's to write to, so it moves to a temporary folder.
  std::string place_of(const std::string& path) {
    if (!import_.runs_here()) return shell_quote(path);
    const auto variable = fmt::format("TRAIN_VOLUME_{}", ++moved_paths_);
    pod_.prelude.set(variable, "$(mktemp -d)/volume");
    pod_.new_names.emplace_back(path, LateText::variable(variable));
    import_.job.notices.note(fmt::format("{} becomes ${} in the job's command and variables", path, variable));
    return LateText::variable(variable).as_shell_word();
  }

  PodImport& pod_;
  JobImport& import_;
  std::vector<PodVolume> volumes_;
  // By name: those that other containers mount, those that the program mounts, and those of them that stay as they are.
  std::set<std::string> shared_;
  std::set<std::string> replaced_;
  std::set<std::string> kept_;
  int moved_paths_ = 0;
};

}  // namespace

void read_volumes(const Fields& pod_spec, const Fields& container, const std::vector<Field>& other_containers,
                  PodImport& pod) {
  VolumeReader(pod_spec, other_containers, pod).read(container);
}

}  // namespace train::k8s
