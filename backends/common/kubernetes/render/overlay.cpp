#include "backends/common/kubernetes/render/overlay.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"

namespace train::k8s {
namespace {

Value as_pod_template(const Value& overlay) {
  const bool is_pod_template = overlay.has("spec") || overlay.has("metadata");
  if (is_pod_template) return overlay;
  return Map{{"spec", overlay}};
}

void refuse_whole_manifest(const Value& overlay) {
  if (!overlay.has("kind")) return;
  const auto& kind = overlay["kind"].text();
  throw usage_error(fmt::format("--overlay takes a pod template, and this is a whole {} manifest", kind),
                    kind == "Pod" ? "remove `apiVersion` and `kind`"
                                  : "keep only the `metadata` and `spec` under its pods' `template` key");
}

void check_pod_template_keys(const Value& patch) {
  for (const auto& [key, value] : patch.members()) {
    if (key == "spec" || key == "metadata") continue;
    throw usage_error("--overlay: a pod template has no key " + key, "keep `metadata` and `spec` only");
  }
}

bool asks_to_share_processes(const Value& overlay) {
  const auto patch = as_pod_template(overlay);
  return patch["spec"]["shareProcessNamespace"].is_true() || patch["spec"]["hostPID"].is_true();
}

}  // namespace

void apply_overlay(Value& pod_template, const Value& overlay, const std::string& main_container) {
  if (overlay.empty()) return;
  refuse_whole_manifest(overlay);
  auto patch = as_pod_template(overlay);
  check_pod_template_keys(patch);

  if (patch["spec"].has("containers")) {
    for (auto& container : patch.slot("spec").slot("containers").edit_items()) {
      const bool means_main = !container.has("name") || container["name"].text() == "train";
      if (means_main) container.set("name", main_container);
    }
  }

  // Tolerations have no names to merge by, so the overlay's list would replace ours.
  if (patch["spec"].has("tolerations")) {
    for (const auto& ours : pod_template["spec"]["tolerations"].items()) {
      patch.slot("spec").slot("tolerations").push(ours);
    }
  }

  merge_into(pod_template, patch);
}

bool shares_process_namespace(const JobSpec& spec) {
  return asks_to_share_processes(spec.overlay) ||
         std::ranges::any_of(spec.roles, [](const auto& role) { return asks_to_share_processes(role.second.overlay); });
}

}  // namespace train::k8s
