#include "backends/vertex/machines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "backends/vertex/offered.hpp"
#include "core/base/error.hpp"
#include "core/catalog/machines.hpp"
#include "core/catalog/provider_settings.hpp"
#include "core/catalog/tpus.hpp"

namespace train::vertex {
namespace {

constexpr int kMostGpus = 16;

// Vertex keeps much of a small machine for itself, so none below n1-standard-4 is chosen.
constexpr int kMinCpus = 4;
constexpr std::int64_t kMinMemoryBytes = 14 * kGiB;

void check_tpu(const TpuSlice& slice, bool spot) {
  if (!is_offered(slice)) {
    throw usage_error(fmt::format("Vertex does not offer the TPU {} ({})", slice.type, slice.topology),
                      "it has v2, v3, v5e, v6e and tpu7x in their usual shapes; for others, use --backend gke-tpu");
  }
  // https://cloud.google.com/vertex-ai/docs/training/use-spot-vms
  if (spot && slice.hosts() > 1) {
    throw usage_error(
        fmt::format("Vertex has no Spot VMs for a TPU Pod, and {} has {} hosts", slice.type, slice.hosts()),
        "leave out --spot, choose a TPU with one host, or use --backend gke-tpu");
  }
}

Value tpu_machine_spec(const Tpu& tpu, bool spot, const Size& size, Notices& notices) {
  const auto slice = resolve_tpu(tpu);
  if (tpu.slices > 1) throw usage_error("a Vertex job has one TPU slice", "use --backend gke-tpu for --num-slices");
  check_tpu(slice, spot);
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
  return Map{{"machineType", slice.machine_type}, {"tpuTopology", slice.topology}};
}

std::string series_of(const std::string& machine_type) { return cut(machine_type, "-").first; }

std::string describe_gpus(const Accelerator& gpus) {
  return gpus.type.empty() ? count_of(gpus.count, "GPU") : fmt::format("{} x {}", gpus.count, gpus.type);
}

bool names_unknown_machine(const Size& size) { return !size.machine_type.empty() && !known_machine(size.machine_type); }

bool is_offered_as_named(const Size& size) {
  const auto* machine = known_machine(size.machine_type);
  const bool has_other_size = size.millicpus > 0 || size.memory_bytes > 0;
  return machine && !has_other_size && is_offered(*machine, size.accelerator);
}

bool is_large_enough(const Machine& machine, const Resources& wanted) {
  const bool is_usable = machine.cpus >= kMinCpus && machine.memory_bytes >= kMinMemoryBytes;
  const auto millicpus = machine.cpus * kMillicpusPerCpu;
  return is_usable && millicpus >= wanted.millicpus && machine.memory_bytes >= wanted.memory_bytes;
}

// Lower is better: the series that the user named, then N1, and M1 only if nothing else will do, as it costs the most.
// Then the fewest CPUs, and the least memory.
auto preference(const Machine& machine, const Size& size) {
  const auto series = series_of(machine.name);
  return std::tuple(series != series_of(size.machine_type), series != "n1", series == "m1", machine.cpus,
                    machine.memory_bytes);
}

// Null if Vertex has none.
const Machine* smallest_machine_for(const Size& size) {
  const auto wanted = machine_resources(size);
  const Machine* best = nullptr;
  for (const auto& machine : machines()) {
    if (!is_large_enough(machine, wanted) || !is_offered(machine, size.accelerator)) continue;
    if (best == nullptr || preference(machine, size) < preference(*best, size)) best = &machine;
  }
  return best;
}

// The numbers of these GPUs that Vertex has on a machine of this size.
Strings possible_gpu_counts(Size size) {
  Strings counts;
  for (int count = 1; count <= kMostGpus; count *= 2) {
    size.accelerator.count = count;
    if (smallest_machine_for(size)) counts.push_back(std::to_string(count));
  }
  return counts;
}

std::string hint_for_size(const Size& size) {
  if (size.accelerator.count == 0) return "ask for less, and spread the work over more replicas";
  if (size.accelerator.type.empty()) return "ask for 1, 2, 4, 8 or 16 GPUs, or for a smaller machine";

  auto counts = possible_gpu_counts(size);
  if (counts.empty()) return "ask for a smaller machine, or for another GPU type";
  auto choices = counts.back();
  counts.pop_back();
  if (!counts.empty()) choices = join(counts, ", ") + " or " + choices;
  return fmt::format("ask for {} of these GPUs, or for another size or GPU type", choices);
}

Error no_such_machine(const Size& size) {
  const auto wanted = machine_resources(size);
  Strings needs;
  if (wanted.millicpus > 0) needs.push_back(format_millicpus(wanted.millicpus) + " CPUs");
  if (wanted.memory_bytes > 0) needs.push_back(format_size(wanted.memory_bytes) + " of memory");
  if (size.accelerator.count > 0) needs.push_back(describe_gpus(size.accelerator));
  const auto origin = size.machine_type.empty() ? "" : fmt::format(" (the job asks for {})", size.machine_type);
  return usage_error("no Vertex machine has " + join(needs, " and ") + origin, hint_for_size(size));
}

std::string describe_substitution(const Size& size, const Machine& chosen) {
  if (size.machine_type.empty()) return "a replica with no machine type runs as " + chosen.name;
  if (size.millicpus > 0 || size.memory_bytes > 0) {
    return fmt::format("{} with that size runs as {}", size.machine_type, chosen.name);
  }
  const auto gpus = size.accelerator.count > 0 ? " with " + describe_gpus(size.accelerator) : "";
  return fmt::format("Vertex does not offer {}{}; using {}", size.machine_type, gpus, chosen.name);
}

std::string choose_machine_type(const Size& size, Notices& notices) {
  if (is_offered_as_named(size)) return size.machine_type;
  if (tpu_of_machine(size.machine_type)) {
    throw usage_error(size.machine_type + " is the host of a TPU", "ask for the TPU itself, as in --tpu v5litepod-8");
  }
  if (names_unknown_machine(size)) {
    const bool has_other_size = size.millicpus > 0 || size.memory_bytes > 0;
    notices.note(fmt::format("train does not know the machine type {}, and sends it to Vertex as it is{}",
                             size.machine_type, has_other_size ? "; it decides the CPUs and memory" : ""));
    return size.machine_type;
  }

  const auto* machine = smallest_machine_for(size);
  if (!machine) throw no_such_machine(size);
  notices.note(describe_substitution(size, *machine));
  if (series_of(machine->name) == "m1" && series_of(size.machine_type) != "m1") {
    notices.warn(fmt::format("only Vertex's costly M1 machines are that large: {} has {} CPUs and {} of memory",
                             machine->name, machine->cpus, format_size(machine->memory_bytes)));
  }
  return machine->name;
}

// The first of `types` that goes with the named machine, or else with any machine that is large enough.
std::optional<std::string> first_possible_type(const Strings& types, Size size) {
  if (names_unknown_machine(size)) return types.front();
  for (const auto& type : types) {
    size.accelerator.type = type;
    if (is_offered_as_named(size)) return type;
  }
  for (const auto& type : types) {
    size.accelerator.type = type;
    if (smallest_machine_for(size)) return type;
  }
  return std::nullopt;
}

// The count is never changed, since the program and its processes depend on it.
Accelerator choose_gpus(const Size& size, bool flex_start, Notices& notices) {
  const auto& gpus = size.accelerator;
  if (gpus.count == 0 || (!gpus.type.empty() && !is_retired(gpus.type))) return gpus;

  if (gpus.type.empty() && names_unknown_machine(size)) {
    throw usage_error(fmt::format("train does not know which GPUs go with the machine type {}", size.machine_type),
                      fmt::format("name their type, as in --gpu l4:{}", gpus.count));
  }

  // Cheapest first. Code that was written for a retired GPU may have a CUDA that is too old for an L4.
  Strings types{"nvidia-tesla-t4", "nvidia-l4", "nvidia-tesla-v100", "nvidia-tesla-a100"};
  if (is_retired(gpus.type)) types = {"nvidia-tesla-t4", "nvidia-tesla-v100"};
  if (gpus.type.empty() && flex_start) types = {"nvidia-l4", "nvidia-tesla-a100"};

  const auto type = first_possible_type(types, size);
  if (!type) {
    auto with_any_type = size;
    with_any_type.accelerator.type = gpus.type.empty() ? "" : types.front();
    throw no_such_machine(with_any_type);
  }
  if (gpus.type.empty()) {
    notices.note("no GPU type is given; using " + *type);
  } else {
    notices.note(
        fmt::format("{} is retired; using {} (a target's `accelerators` can choose another)", gpus.type, *type));
  }
  return {.type = *type, .count = gpus.count};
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
  size.accelerator = choose_gpus(size, requests_flex_start(spec.provider_settings), notices);

  Value machine;
  if (spec.tpu) {
    machine = tpu_machine_spec(*spec.tpu, spec.spot, size, notices);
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
