#include "backends/common/kubernetes/render/security.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/kubernetes/render/pod_template.hpp"
#include "backends/common/kubernetes/render/volumes.hpp"
#include "core/base/error.hpp"

namespace train::k8s {
namespace {

constexpr const char* kHomeFolder = "/train/home";

void set_if_absent(Value& map, std::string_view key, Value value) {
  if (!map.has(key)) map.set(key, std::move(value));
}

bool chooses_user(const Value& pod_or_container) {
  const auto& context = pod_or_container["securityContext"];
  return context.has("runAsUser") || context.has("runAsNonRoot");
}

void drop_privileges(Value& container) {
  auto& context = container.slot("securityContext");
  set_if_absent(context, "allowPrivilegeEscalation", false);
  set_if_absent(context.slot("capabilities"), "drop", Strings{"ALL"});
}

// A user that the image does not know has no home folder for caches, and no name for Python's getpass to find.
void give_user_a_home(Value& pod_template) {
  auto container = edit_program_container(pod_template);
  const auto has_variable = [&](const char* name) { return !container["env"].find("name", name).is_null(); };
  if (!has_variable("USER")) container.slot("env").push(Map{{"name", "USER"}, {"value", "train"}});
  if (!has_variable("HOME")) {
    container.slot("env").push(Map{{"name", "HOME"}, {"value", kHomeFolder}});
    mount_volume(container, pod_template, "train-home", kHomeFolder, Map{{"emptyDir", Map()}});
  }
  edit_program_container(pod_template) = std::move(container);
}

void run_as_ordinary_user(Value& pod_template, Notices& notices) {
  auto& context = pod_template.slot("spec").slot("securityContext");
  context.set("runAsUser", kOrdinaryId);
  set_if_absent(context, "runAsGroup", kOrdinaryId);
  give_user_a_home(pod_template);
  notices.note(
      fmt::format("restricted pods cannot run as root, so the job runs as user {}; securityContext.runAsUser in an "
                  "--overlay chooses another",
                  kOrdinaryId));
}

void refuse_nfs_mounts(const std::vector<Mount>& mounts) {
  for (const auto& mount : mounts) {
    if (parse_uri(mount.source).kind != Uri::Kind::nfs) continue;
    throw usage_error(fmt::format("the restricted Pod Security Standard does not let a pod mount {}", mount.source),
                      "have an administrator create a PVC for that export, and mount pvc://NAME; or give "
                      "--pod-security baseline if the namespace does not enforce it");
  }
}

Value scratch_security_context() { return Map{{"fsGroup", kOrdinaryId}}; }

}  // namespace

void meet_restricted_standard(Value& pod_template, const PodInputs& inputs, Notices& notices) {
  refuse_nfs_mounts(inputs.mounts);

  const bool user_is_chosen = inputs.assigns_user_ids || chooses_user(pod_template["spec"]) ||
                              chooses_user(edit_program_container(pod_template));
  if (!user_is_chosen) run_as_ordinary_user(pod_template, notices);

  auto& pod_spec = pod_template.slot("spec");
  set_if_absent(pod_spec.slot("securityContext"), "runAsNonRoot", true);
  set_if_absent(pod_spec.slot("securityContext"), "seccompProfile", Map{{"type", "RuntimeDefault"}});
  for (const char* list : {"initContainers", "containers"}) {
    if (!pod_spec.has(list)) continue;
    for (auto& container : pod_spec.slot(list).edit_items()) drop_privileges(container);
  }
}

void make_scratch_writable(Value& pod_template, const PodInputs& inputs, Notices& notices) {
  auto& pod_spec = pod_template.slot("spec");
  if (inputs.job.spec.scratch.empty() || inputs.assigns_user_ids || pod_spec["securityContext"].has("fsGroup")) return;

  const auto is_pvc = [](const Value& volume) { return volume.has("persistentVolumeClaim"); };
  if (std::ranges::any_of(pod_spec["volumes"].items(), is_pvc)) {
    notices.note(
        "only root may be able to write to --scratch; securityContext.fsGroup in an --overlay changes that, but can "
        "also change the group of every file in the job's PVCs");
    return;
  }
  merge_into(pod_spec.slot("securityContext"), scratch_security_context());
}

bool is_only_for_scratch(const Value& security_context) { return security_context == scratch_security_context(); }

}  // namespace train::k8s
