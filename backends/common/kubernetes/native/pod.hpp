#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "backends/common/kubernetes/native/manifest.hpp"
#include "backends/common/kubernetes/native/references.hpp"
#include "backends/common/native/script.hpp"

namespace train::k8s {

// What a job's controller gives the pods of one template.
struct PodSetting {
  RoleKind role = RoleKind::worker;
  int replicas = 1;
  // The container that runs the program, if the template has one of that name. Otherwise it is the first.
  std::string container;
  // The controller's variables that train sets too.
  Strings common_variables;
  // The others, each with the shell text that gives its value.
  StringMap own_variables;
  // The backends whose controller is this same one.
  Strings backends_with_own_variables;
  // By the fieldPath that a variable may refer to.
  std::map<std::string, LateText> fields;
  // How the other pods call that of rank 0. With train it has another name.
  Strings first_host;
};

// A volumeMount that any backend could have, with what the file says of it.
struct PortableMount {
  Mount mount;
  Field field;
  Value volume;
};

// One role, as its pod template describes it.
struct ImportedPod {
  RoleKind kind = RoleKind::worker;
  // Its overlay has what is left of the template.
  Role role;
  std::vector<PortableMount> mounts;
  std::optional<Field> restart_policy;
};

// A pod template while it is read.
struct PodImport {
  // At home, keeps `field` in the overlay. Elsewhere, warns that it is ignored.
  void keep_in_pod(const Field& field);
  void keep_in_container(const Field& field);
  // The overlay's entries for the pod's spec and for the program's container.
  Value& pod_overlay() { return pod.role.overlay.slot("spec"); }
  Value& container_overlay();
  // The container's text, with its variables and with the names and paths that have changed.
  [[nodiscard]] LateText text_of(const Field& field) const;

  JobImport& import;
  Manifest& manifest;
  const PodSetting& setting;
  // False for an image's own entrypoint, which no shell text can come before.
  bool has_command = false;

  ImportedPod pod;
  Prelude prelude;
  // What $(NAME) stands for.
  std::map<std::string, LateText> variables;
  std::vector<std::pair<std::string, LateText>> new_names;
};

ImportedPod read_pod_template(const Field& pod_template, const PodSetting& setting, Manifest& manifest,
                              JobImport& import);

}  // namespace train::k8s
