#include "backends/vertex/machines.hpp"

#include <fmt/format.h>

#include <bit>

#include "core/base/error.hpp"
#include "core/catalog/machines.hpp"
#include "core/catalog/tpus.hpp"

namespace train::vertex {
namespace {

Value tpu_spec(const Tpu& tpu, const Size& size, Notices& notices) {
  const auto slice = resolve_tpu(tpu);
  if (tpu.slices > 1) throw usage_error("a Vertex job has one TPU slice", "use --backend gke-tpu for --num-slices");
  if (!size.machine_type.empty())
    notices.note(fmt::format("the program runs on the hosts of {}, so the machine type does not apply", slice.type));
  if (!tpu.tf_version.empty())
    notices.ignored("--tpu-tf-version is ignored: on Vertex, the image brings TensorFlow and libtpu");
  if (slice.generation == "v2" || slice.generation == "v3") {
    return Map{{"machineType", "cloud-tpu"},
               {"acceleratorType", "TPU_" + upper(slice.generation)},
               {"acceleratorCount", slice.cores}};
  }
  if (slice.machine_type.empty()) throw usage_error("no Vertex machine type is known for the TPU " + slice.type);
  return Map{{"machineType", slice.machine_type}, {"tpuTopology", slice.topology}};
}

// The older GPUs are attached to an N1 machine; the newer come with a machine of their own.
bool carries(const Machine& machine, const Accelerator& gpus) {
  static const Strings kAttached{"nvidia-tesla-k80", "nvidia-tesla-p4", "nvidia-tesla-p100", "nvidia-tesla-v100",
                                 "nvidia-tesla-t4"};
  if (gpus.count == 0) return machine.built_in.count == 0;
  return contains(kAttached, gpus.type) ? machine.name.starts_with("n1-") : machine.built_in == gpus;
}

std::string choose_machine(const Size& size, Notices& notices) {
  if (!size.machine_type.empty() && size.millicpus == 0 && size.memory_bytes == 0 &&
      carries(find_machine(size.machine_type), size.accelerator))
    return size.machine_type;
  const auto wanted = whole_resources(size);
  const auto rank = [](const Machine& machine) {
    return std::tuple(!machine.name.starts_with("n1-"), machine.cpus, machine.memory_bytes);
  };
  const Machine* best = nullptr;
  for (const auto& machine : machines()) {
    // Vertex keeps much of a small machine for itself, so none below n1-standard-4 is chosen.
    const bool roomy = machine.cpus >= 4 && machine.memory_bytes >= 14 * kGiB;
    const bool enough = machine.cpus * 1000 >= wanted.millicpus && machine.memory_bytes >= wanted.memory_bytes;
    if (roomy && enough && carries(machine, size.accelerator) && (!best || rank(machine) < rank(*best)))
      best = &machine;
  }
  if (!best) {
    Strings parts;
    if (wanted.millicpus > 0) parts.push_back(format_millicpus(wanted.millicpus) + " CPUs");
    if (wanted.memory_bytes > 0) parts.push_back(format_size(wanted.memory_bytes) + " of memory");
    if (size.accelerator.count > 0)
      parts.push_back(fmt::format("{} x {}", size.accelerator.count, size.accelerator.type));
    throw usage_error("no Vertex machine has " + join(parts, " and "), "ask for less, or for another GPU count");
  }
  notices.note(
      fmt::format("{} runs as {}",
                  size.machine_type.empty() ? "a replica with no machine type" : size.machine_type + " with that size",
                  best->name));
  return best->name;
}

}  // namespace

Value machine_spec(const JobSpec& spec, const Role& role, Notices& notices) {
  auto size = role.size;
  auto& gpus = size.accelerator;
  if (gpus.count > 0 && gpus.type.empty()) {
    gpus.type = "nvidia-tesla-t4";
    notices.note("a GPU of no named type is an " + gpus.type);
  }
  if (gpus.count > 0 && !std::has_single_bit(static_cast<unsigned>(gpus.count)))
    throw usage_error(fmt::format("no Vertex machine has {} GPUs", gpus.count), "they come as 1, 2, 4, 8 or 16");
  Value machine = spec.tpu ? tpu_spec(*spec.tpu, size, notices) : Map{{"machineType", choose_machine(size, notices)}};
  if (gpus.count > 0)
    merge_into(machine,
               Map{{"acceleratorType", upper(replace_all(gpus.type, "-", "_"))}, {"acceleratorCount", gpus.count}});
  for (const auto* key : {"gpuPartitionSize", "reservationAffinity"}) machine.set_if(key, role.provider_settings[key]);
  for (const auto* key : {"reservationAffinityType", "reservation_affinity_type"}) {
    if (const auto type = machine["reservationAffinity"][key].text(); !type.empty())
      machine.slot("reservationAffinity").set(key, upper(type));
  }
  return machine;
}

}  // namespace train::vertex
