#pragma once

#include <functional>
#include <string>
#include <vector>

#include "backends/common/kubernetes/client/kinds.hpp"
#include "backends/common/kubernetes/render/print.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"
#include "core/backend/setting.hpp"
#include "core/launcher/launcher.hpp"

namespace train::k8s {

constexpr const char* kLaunchFolder = "/train/launch";

// Pods that are made from one template, and whose ranks follow each other.
struct PodGroup {
  std::string name;
  // The role of the first pod, which also gives the template.
  RoleKind role = RoleKind::chief;
  int first_rank = 0;
  int pods = 1;
  // A JobSet can repeat the group as several Jobs.
  int jobs = 1;
};

// How one kind of job numbers and names its pods.
struct Layout {
  const Kind* kind = nullptr;
  std::vector<PodGroup> groups;
  std::string container = "train";
  // The downward API's path to a pod's index in its group.
  std::string index_field;
  std::function<std::string(const PodGroup& group, int job, int pod)> host;
  int rendezvous_port = kRendezvousPort;
  // False where a pod cannot share its process namespace, so that only the launcher keeps the program off PID 1.
  bool can_share_processes = true;
  // Adds to a pod template before the user's overlay.
  std::function<void(Value& pod_template)> adjust = nullptr;
};

std::vector<PodGroup> group_per_role(const JobSpec& spec);
// All replicas in one group.
PodGroup single_group(const JobSpec& spec, std::string name);
// Whether one pod template can serve all roles.
bool has_one_pod_shape(const JobSpec& spec);

std::string annotation_field(std::string_view key);

// Builds the Plan of one job: the parts that every kind shares.
class Rendering {
 public:
  // `job` and `settings` must outlive this.
  Rendering(const Job& job, const SettingValues& settings, Layout layout);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  Notices& notices() { return plan_.notices; }

  Value pod_template(const PodGroup& group);
  // Gives the pods of an Indexed Job their DNS names.
  void add_headless_service();
  // Wraps the job's `spec` in its object.
  Plan finish(Value spec, const StringMap& annotations = {});

 private:
  [[nodiscard]] Value metadata(const std::string& name) const;
  [[nodiscard]] Value object(const Kind& kind, const std::string& name) const;
  [[nodiscard]] bool needs_launcher() const;
  [[nodiscard]] bool has_one_role(const PodGroup& group) const;
  void add_code();
  void add_secret();
  void add_storage();
  // What the launcher is told about a file in storage: its path in a mount, or the variable that holds a link.
  std::string reach(const std::string& location);
  Value container(const PodGroup& group, Value& pod_spec);
  void use_launcher(const PodGroup& group, Value& container, Value& env, Value& pod_spec) const;
  void add_static_variables(const PodGroup& group, Value& env);
  void add_volumes(Value& container, Value& pod_template) const;

  const Job& job_;
  const JobSpec& spec_;
  const SettingValues& settings_;
  Layout layout_;
  std::string name_;
  Addresses addresses_;
  bool launcher_ = false;
  std::vector<Mount> mounts_ = spec_.mounts;
  Strings code_maps_;
  Strings code_options_;
  // By variable.
  StringMap links_;
  Plan plan_{.print = print_objects};
};

}  // namespace train::k8s
