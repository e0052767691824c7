#include "cli/job/roles.hpp"

#include <fmt/format.h>

#include "core/base/error.hpp"
#include "core/catalog/machines.hpp"
#include "core/catalog/tpus.hpp"
#include "core/spec/replicas.hpp"

namespace train::cli {
namespace {

// Does nothing for a role that has a size of its own.
void copy_chief_size(Size& size, const Size& chief_size, RoleKind kind) {
  if (!size.machine_type.empty() || size.millicpus > 0 || size.memory_bytes > 0) return;

  // Parameter servers have no use for GPUs.
  const bool is_ps = kind == RoleKind::ps;
  const bool is_gpu_machine = built_in_gpus(chief_size.machine_type).count > 0;
  if (is_ps && is_gpu_machine) return;

  const auto own_gpus = size.accelerator;
  size = chief_size;
  if (is_ps || own_gpus.count > 0) size.accelerator = own_gpus;
}

// Zero means unset.
std::int64_t first_that_is_set(std::initializer_list<std::int64_t> amounts) {
  for (const auto amount : amounts) {
    if (amount > 0) return amount;
  }
  return 0;
}

}  // namespace

void RoleBuilder::begin_layer(bool is_target) { layer_ = {.is_target = is_target}; }

void RoleBuilder::set_millicpus(std::int64_t millicpus) {
  auto& size = layer_.is_target ? target_size_ : overriding_size_;
  size.millicpus = millicpus;
}

void RoleBuilder::set_memory(std::int64_t bytes) {
  auto& size = layer_.is_target ? target_size_ : overriding_size_;
  size.memory_bytes = bytes;
}

void RoleBuilder::set_gpus_for_all(const Accelerator& gpus) {
  if (layer_.is_target) {
    target_size_.accelerator = gpus;
  } else {
    overriding_gpus_ = gpus;
  }
}

Role& RoleBuilder::role(RoleKind kind) {
  if (!spec_.roles.contains(kind)) spec_.roles[kind].replicas = kind == RoleKind::chief ? 1 : 0;
  return spec_.roles.at(kind);
}

void RoleBuilder::set_count(RoleKind kind, int replicas) {
  role(kind).replicas = replicas;
  counted_.insert(kind);
  if (kind == RoleKind::worker) nodes_.reset();
}

void RoleBuilder::set_machine(RoleKind kind, std::string_view machine_type) {
  if (kind == RoleKind::worker) drop_worker_tpu();
  const auto machine = resolve_machine_type(machine_type);
  if (layer_.is_target) target_machine_types_.insert(machine.machine_type);

  auto& size = role(kind).size;
  size.machine_type = machine.machine_type;
  if (machine.accelerator.count > 0 || !named_gpus_.contains(kind)) size.accelerator = machine.accelerator;
}

void RoleBuilder::set_gpus(RoleKind kind, const Accelerator& gpus) {
  role(kind).size.accelerator = gpus;
  keep_gpus(kind);
}

void RoleBuilder::make_worker_a_tpu(const Tpu& tpu) {
  spec_.tpu = tpu;
  worker_is_tpu_ = true;
}

void RoleBuilder::drop_worker_tpu() {
  if (worker_is_tpu_) spec_.tpu.reset();
  worker_is_tpu_ = false;
}

void RoleBuilder::reset_machines() {
  drop_worker_tpu();
  named_gpus_.clear();
  nodes_.reset();
  for (auto& [kind, each] : spec_.roles) {
    each.replicas = 0;
    each.size = {};
  }
}

void RoleBuilder::clear() {
  spec_.roles.clear();
  spec_.tpu.reset();
  named_gpus_.clear();
  counted_.clear();
  nodes_.reset();
  has_chief_ = true;
  worker_is_tpu_ = false;
}

void RoleBuilder::remove_tpu_worker_role() {
  const auto& worker = role(RoleKind::worker);
  if (worker.replicas > 1) throw usage_error("a cloud_tpu worker is the whole TPU, so its count must be 1");
  if (!worker.image.empty() && worker.image != spec_.image) {
    notices_.ignored("the worker's image is ignored: a TPU runs no program of its own");
  }
  spec_.roles.erase(RoleKind::worker);
}

// Each host of a TPU slice runs exactly one replica.
void RoleBuilder::fit_nodes_to_tpu(Tpu& tpu) {
  if (tpu.type.empty()) throw usage_error("the job has TPU settings, but no TPU", "add --tpu TYPE");
  if (worker_is_tpu_) remove_tpu_worker_role();

  const auto slice = resolve_tpu(tpu);
  tpu.type = slice.type;
  // The usual topology stays unwritten, so that it does not change the job's digest.
  if (!tpu.topology.empty()) tpu.topology = slice.topology;

  const auto host_count = std::int64_t{slice.hosts()} * tpu.slices;
  if (host_count > kMaxReplicas) {
    throw usage_error(
        fmt::format("the TPU has {} hosts, which is more than the limit of {} replicas", host_count, kMaxReplicas));
  }

  const auto hosts = static_cast<int>(host_count);
  // --num-slices overrides the worker count of a job file, which was written for another number of slices.
  const bool has_own_count = spec_.roles.contains(RoleKind::worker) && !layer_.has_slices;
  const int requested = nodes_.value_or(has_own_count ? replica_count(spec_) : hosts);
  if (requested != hosts || spec_.roles.contains(RoleKind::ps) || spec_.roles.contains(RoleKind::evaluator)) {
    throw usage_error(fmt::format("{} of {} has {}, and each runs one replica", count_of(tpu.slices, "slice"), tpu.type,
                                  count_of(hosts, "host")),
                      "leave out --nodes and the replica counts: the TPU sets them");
  }
  if (replica_count(spec_) != hosts) nodes_ = hosts;
}

void RoleBuilder::apply_node_count(int nodes) {
  if (spec_.roles.contains(RoleKind::chief)) {
    set_count(RoleKind::worker, nodes - 1);
  } else {
    role(RoleKind::worker).replicas = nodes;
  }
}

void RoleBuilder::size_roles_like_chief() {
  const auto chief = spec_.roles.find(RoleKind::chief);
  for (auto& [kind, each] : spec_.roles) {
    if (counted_.contains(kind)) {
      if (chief != spec_.roles.end()) copy_chief_size(each.size, chief->second.size, kind);
      continue;
    }
    const bool has_settings = each.size != Size() || !each.image.empty();
    if (kind != RoleKind::chief && each.replicas == 0 && has_settings) {
      notices_.ignored(
          fmt::format("the settings for {} replicas are ignored, as no count is given for them", name_of(kind)));
    }
  }
}

void RoleBuilder::turn_chief_into_worker() {
  const auto& chief = spec_.roles.at(RoleKind::chief);
  auto& worker = role(RoleKind::worker);
  if (worker.replicas == 0) copy_chief_size(worker.size, chief.size, RoleKind::worker);
  worker.replicas += chief.replicas;
  spec_.roles.erase(RoleKind::chief);
}

void RoleBuilder::apply_common_size(RoleKind kind, Size& size) const {
  // A target's CPU and memory do not cut down a machine type that the user chose over it.
  const bool target_applies = size.machine_type.empty() || target_machine_types_.contains(size.machine_type);
  const auto fallback = target_applies ? target_size_ : Size();
  size.millicpus = first_that_is_set({overriding_size_.millicpus, size.millicpus, fallback.millicpus});
  size.memory_bytes = first_that_is_set({overriding_size_.memory_bytes, size.memory_bytes, fallback.memory_bytes});
  if (kind == RoleKind::ps) return;

  if (size.accelerator.count == 0 && !spec_.tpu) size.accelerator = target_size_.accelerator;
  if (!overriding_gpus_) return;
  // --gpu 2 changes the count and keeps the type.
  const bool keeps_type = overriding_gpus_->type.empty() && overriding_gpus_->count > 0;
  if (!keeps_type) size.accelerator.type = overriding_gpus_->type;
  size.accelerator.count = overriding_gpus_->count;
}

void RoleBuilder::finish() {
  // Every job starts out with a chief, except for a job file that lists only workers.
  const bool is_workers_only = replica_count(spec_, RoleKind::worker) > 0 && counted_.empty();
  if (!is_workers_only) role(RoleKind::chief);
  if (nodes_ && layer_.has_worker_count) {
    throw usage_error("--nodes and --worker-count both say how many workers there are", "keep one of the two");
  }

  if (spec_.tpu) fit_nodes_to_tpu(*spec_.tpu);
  if (nodes_) apply_node_count(*nodes_);
  size_roles_like_chief();
  if (!has_chief_ && spec_.roles.contains(RoleKind::chief)) turn_chief_into_worker();

  std::erase_if(spec_.roles, [](const auto& entry) { return entry.second.replicas == 0; });
  for (auto& [kind, each] : spec_.roles) apply_common_size(kind, each.size);
}

}  // namespace train::cli
