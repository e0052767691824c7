#include "backends/common/kubernetes/native/roles.hpp"

#include <algorithm>
#include <limits>

namespace train::k8s {
namespace {

using ImportedPods = std::vector<ImportedPod>;

// If all roles have the same `part`, moves it from them to `common`.
template <typename Part, typename Common>
void hoist(ImportedPods& pods, Part Role::* part, Common set_common) {
  const auto first = pods.front().role.*part;
  if (!std::ranges::all_of(pods, [&](const ImportedPod& pod) { return pod.role.*part == first; })) return;
  set_common(first);
  for (auto& pod : pods) pod.role.*part = Part();
}

void hoist_variables(ImportedPods& pods, JobSpec& spec) {
  for (const auto& variable : StringMap(pods.front().role.env)) {
    const auto has_it = [&](const ImportedPod& pod) {
      return pod.role.env.contains(variable.first) && pod.role.env.at(variable.first) == variable.second;
    };
    if (!std::ranges::all_of(pods, has_it)) continue;
    spec.env.insert(variable);
    for (auto& pod : pods) pod.role.env.erase(variable.first);
  }
}

bool is_same_mount(const Mount& a, const Mount& b) {
  return a.source == b.source && a.path == b.path && a.read_only == b.read_only;
}

void keep_as_volume(const PortableMount& mount, Value& overlay) {
  auto& pod_spec = overlay.slot("spec");
  if (pod_spec["volumes"].find("name", mount.volume["name"].text()).is_null())
    pod_spec.slot("volumes").push(mount.volume);
  auto& containers = pod_spec.slot("containers").edit_items();
  if (containers.empty()) containers.emplace_back(Map());
  containers.front().slot("volumeMounts").push(mount.field.value());
}

// A job's mounts are in all its replicas. On a cluster that could keep a pod from starting, so roles keep their own.
void add_mounts(ImportedPods& pods, JobImport& import) {
  const auto has_same_mounts = [&](const ImportedPod& pod) {
    return std::ranges::equal(pod.mounts, pods.front().mounts, is_same_mount, &PortableMount::mount,
                              &PortableMount::mount);
  };
  const bool roles_keep_them = import.is_at_home() && !std::ranges::all_of(pods, has_same_mounts);

  std::vector<Mount> added;
  for (auto& pod : pods) {
    for (const auto& each : pod.mounts) {
      const auto earlier = std::ranges::find(added, each.mount.path, &Mount::path);
      if (roles_keep_them) {
        keep_as_volume(each, pod.role.overlay);
      } else if (earlier == added.end()) {
        added.push_back(each.mount);
        import.attach(each.field, each.mount);
      } else if (earlier->source != each.mount.source) {
        throw each.field.error("another role mounts something else at this path, which only pods can do");
      }
    }
  }
}

}  // namespace

void add_roles(ImportedPods pods, JobImport& import) {
  auto& spec = import.spec;
  add_mounts(pods, import);
  hoist_variables(pods, spec);
  hoist(pods, &Role::image, [&](const std::string& image) { spec.image = image; });
  hoist(pods, &Role::program, [&](const auto& program) { spec.program = program.value_or(Program()); });
  hoist(pods, &Role::args, [&](const auto& arguments) { spec.args = arguments.value_or(Strings()); });
  // An --overlay would take the place of the job's, but is applied over a role's.
  if (!import.request().has_overlay) hoist(pods, &Role::overlay, [&](const Value& overlay) { spec.overlay = overlay; });

  for (auto& pod : pods) spec.roles[pod.kind] = std::move(pod.role);
  if (has_overlay(spec) && !import.request().destination) {
    import.job.notices.note("the overlay is for Kubernetes; give --backend to convert the file for another backend");
  }
}

// People write the largest number that fits for "no limit".
int read_backoff_limit(const Field& field) {
  constexpr int kMostRestarts = 100'000;
  return std::min(field.integer(0, std::numeric_limits<int>::max()), kMostRestarts);
}

void read_lifetime(const Fields& fields, JobImport& import) {
  if (const auto field = fields["activeDeadlineSeconds"]) import.spec.max_run_time = field->parsed(parse_duration);
  if (const auto field = fields["ttlSecondsAfterFinished"]) import.spec.ttl = field->parsed(parse_duration);
  // A queue suspends and resumes the job by itself.
  const auto suspend = fields["suspend"];
  if (suspend && suspend->boolean() && import.spec.queue.empty()) import.ignore(*suspend, "a submit starts the job");
}

}  // namespace train::k8s
