#include "backends/vertex/machines.hpp"

#include <fmt/format.h>

#include <bit>
#include <tuple>

#include "core/base/error.hpp"
#include "core/catalog/machines.hpp"
#include "core/catalog/tpus.hpp"

namespace train::vertex {
namespace {

constexpr const char* kDefaultGpu = "nvidia-tesla-t4";

// Vertex keeps much of a small machine for itself, so none below n1-standard-4 is chosen.
constexpr int kMinCpus = 4;
constexpr std::int64_t kMinMemoryBytes = 14 * kGiB;

Value tpu_machine_spec(const Tpu& tpu, const Size& size, Notices& notices) {
  const auto slice = resolve_tpu(tpu);
  if (tpu.slices > 1) throw usage_error("a Vertex job has one TPU slice", "use --backend gke-tpu for --num-slices");
  if (!size.machine_type.empty()) {
    notices.note(fmt::format("the program runs on the hosts of {}, so the machine type does not apply", slice.type));
  }
  if (!tpu.tf_version.empty()) {
    notices.ignored("--tpu-tf-version is ignored: on Vertex, the image provides TensorFlow and libtpu");
  }

  // The two oldest generations are accelerators. The later ones are machine types.
  if (slice.generation == "v2" || slice.generation == "v3") {
    return Map{{"machineType", "cloud-tpu"},
               {"acceleratorType", "TPU_" + upper(slice.generation)},
               {"acceleratorCount", slice.cores}};
  }
  if (slice.machine_type.empty()) throw usage_error("no Vertex machine type is known for the TPU " + slice.type);
  return Map{{"machineType", slice.machine_type}, {"tpuTopology", slice.topology}};
}

bool is_n1(const Machine& machine) { return machine.name.starts_with("n1-"); }

// The older GPUs are attached to an N1 machine. The newer ones come with a machine of their own.
bool supports_gpus(const Machine& machine, const Accelerator& gpus) {
  static const Strings kAttached{"nvidia-tesla-k80", "nvidia-tesla-p4", "nvidia-tesla-p100", "nvidia-tesla-v100",
                                 "nvidia-tesla-t4"};
  if (gpus.count == 0) return machine.built_in.count == 0;
  return contains(kAttached, gpus.type) ? is_n1(machine) : machine.built_in == gpus;
}

bool is_large_enough(const Machine& machine, const Resources& wanted) {
  const bool is_usable = machine.cpus >= kMinCpus && machine.memory_bytes >= kMinMemoryBytes;
  const auto millicpus = machine.cpus * std::int64_t{1000};
  return is_usable && millicpus >= wanted.millicpus && machine.memory_bytes >= wanted.memory_bytes;
}

// N1 before any other series, then the fewest CPUs, then the least memory.
bool is_preferred(const Machine& one, const Machine& other) {
  return std::tuple(!is_n1(one), one.cpus, one.memory_bytes) <
         std::tuple(!is_n1(other), other.cpus, other.memory_bytes);
}

Error no_such_machine(const Resources& wanted, const Accelerator& gpus) {
  Strings needs;
  if (wanted.millicpus > 0) needs.push_back(format_millicpus(wanted.millicpus) + " CPUs");
  if (wanted.memory_bytes > 0) needs.push_back(format_size(wanted.memory_bytes) + " of memory");
  if (gpus.count > 0) needs.push_back(fmt::format("{} x {}", gpus.count, gpus.type));
  return usage_error("no Vertex machine has " + join(needs, " and "), "ask for less, or for another GPU count");
}

const Machine& smallest_machine_for(const Size& size) {
  const auto wanted = machine_resources(size);
  const Machine* best = nullptr;
  for (const auto& machine : machines()) {
    if (!is_large_enough(machine, wanted) || !supports_gpus(machine, size.accelerator)) continue;
    if (best == nullptr || is_preferred(machine, *best)) best = &machine;
  }
  if (best == nullptr) throw no_such_machine(wanted, size.accelerator);
  return *best;
}

std::string choose_machine_type(const Size& size, Notices& notices) {
  const bool names_only_a_machine = !size.machine_type.empty() && size.millicpus == 0 && size.memory_bytes == 0;
  if (names_only_a_machine && supports_gpus(find_machine(size.machine_type), size.accelerator)) {
    return size.machine_type;
  }

  const auto& machine = smallest_machine_for(size);
  const auto request =
      size.machine_type.empty() ? "a replica with no machine type" : size.machine_type + " with that size";
  notices.note(fmt::format("{} runs as {}", request, machine.name));
  return machine.name;
}

Accelerator choose_gpus(Accelerator gpus, Notices& notices) {
  if (gpus.count == 0) return gpus;
  if (gpus.type.empty()) {
    gpus.type = kDefaultGpu;
    notices.note("no GPU type is given; using " + gpus.type);
  }

  const bool is_power_of_two = std::has_single_bit(static_cast<unsigned>(gpus.count));
  if (!is_power_of_two) {
    throw usage_error(fmt::format("no Vertex machine has {} GPUs", gpus.count), "ask for 1, 2, 4, 8 or 16");
  }
  return gpus;
}

// gcloud accepts an enum's value in any case, and its key in two spellings. The API requires upper case.
Value with_upper_case_type(Value affinity) {
  for (const auto* key : {"reservationAffinityType", "reservation_affinity_type"}) {
    const auto type = affinity[key].text();
    if (!type.empty()) affinity.set(key, upper(type));
  }
  return affinity;
}

}  // namespace

Value machine_spec(const JobSpec& spec, const Role& role, Notices& notices) {
  auto size = role.size;
  size.accelerator = choose_gpus(size.accelerator, notices);

  Value machine;
  if (spec.tpu) {
    machine = tpu_machine_spec(*spec.tpu, size, notices);
  } else {
    machine.set("machineType", choose_machine_type(size, notices));
  }
  if (size.accelerator.count > 0) {
    machine.set("acceleratorType", upper(replace_all(size.accelerator.type, "-", "_")));
    machine.set("acceleratorCount", size.accelerator.count);
  }

  machine.set_unless_empty("gpuPartitionSize", role.provider_settings["gpuPartitionSize"]);
  machine.set_unless_empty("reservationAffinity", with_upper_case_type(role.provider_settings["reservationAffinity"]));
  return machine;
}

}  // namespace train::vertex
