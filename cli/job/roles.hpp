#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "core/base/reporter.hpp"
#include "core/spec/job_spec.hpp"

namespace train::cli {

// Works out a job's roles: how many replicas each has, and on what machines. Some flags speak of one role and some of
// all, in any order, so the result is known only at `finish`.
class RoleBuilder {
 public:
  // Both must outlive this.
  RoleBuilder(JobSpec& spec, Notices& notices) : spec_(spec), notices_(notices) {}

  // Starts the next source of settings. A target's sizes only fill gaps; the others' override what a role has.
  void begin_layer(bool is_target);

  // For all roles.
  void set_nodes(int nodes) { nodes_ = nodes; }
  void set_has_chief(bool has_chief) { has_chief_ = has_chief; }
  void set_millicpus(std::int64_t millicpus);
  void set_memory(std::int64_t bytes);
  void set_gpus_for_all(const Accelerator& gpus);

  [[nodiscard]] std::optional<int> nodes() const { return nodes_; }
  // Nothing if only a target has set them.
  [[nodiscard]] const std::optional<Accelerator>& gpus_for_all() const { return overriding_gpus_; }

  // For one role. A role that was not there has no replicas yet, unless it is the chief.
  Role& role(RoleKind kind);
  void set_count(RoleKind kind, int replicas);
  void set_machine(RoleKind kind, std::string_view machine_type);
  void set_gpus(RoleKind kind, const Accelerator& gpus);
  // Notes that the role's GPUs were asked for by name, so that a new machine type keeps them.
  void keep_gpus(RoleKind kind) { named_gpus_.insert(kind); }

  // Makes the worker stand for the TPU itself, which runs no program of the job's.
  void make_worker_a_tpu(const Tpu& tpu);
  [[nodiscard]] bool worker_is_tpu() const { return worker_is_tpu_; }

  // These say that the current layer has the flag, for the conflicts that `finish` reports.
  void note_worker_count_flag() { layer_.has_worker_count = true; }
  void note_slices_flag() { layer_.has_slices = true; }

  // Forgets the counts and sizes, and keeps the rest of each role.
  void reset_machines();
  // Forgets the roles altogether.
  void clear();

  // Leaves the spec with its final roles and TPU.
  void finish();

 private:
  struct Layer {
    bool is_target = false;
    bool has_worker_count = false;
    bool has_slices = false;
  };

  void drop_worker_tpu();
  void remove_tpu_worker_role();
  void fit_nodes_to_tpu(Tpu& tpu);
  void apply_node_count(int nodes);
  void size_roles_like_chief();
  void turn_chief_into_worker();
  void apply_common_size(RoleKind kind, Size& size) const;

  JobSpec& spec_;
  Notices& notices_;
  Layer layer_;

  std::optional<int> nodes_;
  bool has_chief_ = true;
  bool worker_is_tpu_ = false;

  Size target_size_;
  std::set<std::string> target_machine_types_;
  Size overriding_size_;
  // Zero GPUs is a choice too.
  std::optional<Accelerator> overriding_gpus_;

  std::set<RoleKind> named_gpus_;
  // Roles that were given a count. They take the chief's size if they are given none.
  std::set<RoleKind> counted_;
};

}  // namespace train::cli
