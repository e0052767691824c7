#include "core/catalog/tpus.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "core/base/error.hpp"

namespace train {
namespace {

constexpr int kUsualChipsPerHost = 4;
constexpr std::size_t kMaxDimensions = 3;
constexpr int kMaxSide = 1024;
// A slice with a custom topology is built from cubes of 4x4x4 chips, which have 128 cores.
constexpr int kCubeSide = 4;
constexpr int kCubeCores = 128;

// A v3-8 is one machine rather than a slice of a pod, and has names of its own.
constexpr const char* kV3DeviceType = "v3-8";
constexpr const char* kV3DeviceLabel = "tpu-v3-device";
constexpr const char* kV3DeviceMachine = "ct3-hightpu-4t";

struct Generation {
  std::string name;
  std::string alias;
  int cores_per_chip = 0;
  std::string node_label;
  // Without the chips per host, which end the name.
  std::string machine_series;
  // The usual topology of each size, smallest first.
  Strings topologies;
  // The limit for custom topologies; zero where only the listed ones exist.
  int max_chips = 0;
};

// https://cloud.google.com/kubernetes-engine/docs/concepts/plan-tpus
std::vector<Generation> make_generations() {
  const Strings v2{"2x2", "4x4", "4x8", "8x8", "8x16", "16x16"};
  const Strings v5e{"1x1", "2x2", "2x4", "4x4", "4x8", "8x8", "8x16", "16x16"};
  const Strings v4{"2x2x1",  "2x2x2", "2x2x4", "2x4x4",  "4x4x4",  "4x4x8",
                   "4x4x12", "4x8x8", "8x8x8", "8x8x12", "8x8x16", "8x16x16"};
  auto v3 = v2;
  append(v3, {"16x32", "32x32"});
  auto v5p = v4;
  append(v5p, {"16x16x16", "16x16x24"});
  Strings tpu7x{"1x1x1"};
  append(tpu7x, v5p);

  return {
      {.name = "v2", .alias = "v2", .cores_per_chip = 2, .topologies = v2},
      {.name = "v3",
       .alias = "v3",
       .cores_per_chip = 2,
       .node_label = "tpu-v3-slice",
       .machine_series = "ct3p-hightpu",
       .topologies = v3},
      {.name = "v4",
       .alias = "v4",
       .cores_per_chip = 2,
       .node_label = "tpu-v4-podslice",
       .machine_series = "ct4p-hightpu",
       .topologies = v4,
       .max_chips = 4096},
      {.name = "v5litepod",
       .alias = "v5e",
       .cores_per_chip = 1,
       .node_label = "tpu-v5-lite-podslice",
       .machine_series = "ct5lp-hightpu",
       .topologies = v5e},
      {.name = "v5p",
       .alias = "v5p",
       .cores_per_chip = 2,
       .node_label = "tpu-v5p-slice",
       .machine_series = "ct5p-hightpu",
       .topologies = v5p,
       .max_chips = 8960},
      {.name = "v6e",
       .alias = "trillium",
       .cores_per_chip = 1,
       .node_label = "tpu-v6e-slice",
       .machine_series = "ct6e-standard",
       .topologies = v5e},
      {.name = "tpu7x",
       .alias = "v7x",
       .cores_per_chip = 2,
       .node_label = "tpu7x",
       .machine_series = "tpu7x-standard",
       .topologies = tpu7x,
       .max_chips = 9216},
  };
}

const std::vector<Generation>& generations() {
  static const auto kAll = make_generations();
  return kAll;
}

// `type` is what the user gave, for the error.
const Generation& find_generation(const std::string& name, const std::string& type) {
  Strings names;
  for (const auto& generation : generations()) {
    if (name == generation.name || name == generation.alias) return generation;
    names.push_back(generation.name);
  }
  throw usage_error(fmt::format("unknown TPU type '{}'", type),
                    fmt::format("write it like v5litepod-16, starting with one of {}", join(names, ", ")));
}

// {2, 2, 4} for "2x2x4".
std::vector<int> sides_of(std::string_view topology) {
  std::vector<int> sides;
  for (const auto& side : split(lower(topology), "x")) {
    const auto length = to_integer(side).value_or(0);
    if (length < 1 || length > kMaxSide || sides.size() == kMaxDimensions) {
      throw usage_error(fmt::format("'{}' is not a TPU topology", topology), "write it like 4x4 or 2x2x4");
    }
    sides.push_back(static_cast<int>(length));
  }
  return sides;
}

int chips_of(std::string_view topology) {
  int chips = 1;
  for (const int side : sides_of(topology)) chips *= side;
  return chips;
}

int cores_of(const Generation& generation, std::string_view topology) {
  return chips_of(topology) * generation.cores_per_chip;
}

std::string type_of(const Generation& generation, std::string_view topology) {
  return fmt::format("{}-{}", generation.name, cores_of(generation, topology));
}

std::string machine_type_of(const Generation& generation, int chips_per_host) {
  return fmt::format("{}-{}t", generation.machine_series, chips_per_host);
}

// `type` is what the user gave, for the error.
std::string usual_topology(const Generation& generation, std::int64_t cores, const std::string& type) {
  const auto& topologies = generation.topologies;
  const auto large_enough = std::ranges::find_if(
      topologies, [&](const std::string& topology) { return cores_of(generation, topology) >= cores; });
  if (large_enough != topologies.end() && cores_of(generation, *large_enough) == cores) return *large_enough;

  Strings neighbours;
  if (large_enough != topologies.begin()) neighbours.push_back(type_of(generation, *std::prev(large_enough)));
  if (large_enough != topologies.end()) neighbours.push_back(type_of(generation, *large_enough));

  auto hint = fmt::format("the nearest {} {}", neighbours.size() == 1 ? "is" : "are", join(neighbours, " and "));
  if (generation.max_chips > 0 && cores > kCubeCores) hint += "; other sizes need --tpu-topology";
  throw usage_error(fmt::format("there is no TPU type '{}'", type), hint);
}

bool is_custom_topology(const Generation& generation, const std::string& topology) {
  const auto sides = sides_of(topology);
  const bool is_made_of_cubes =
      sides.size() == kMaxDimensions && std::ranges::all_of(sides, [](int side) { return side % kCubeSide == 0; });
  return is_made_of_cubes && std::ranges::is_sorted(sides) && chips_of(topology) <= generation.max_chips;
}

void check_topology(const Generation& generation, const std::string& topology) {
  if (contains(generation.topologies, topology) || is_custom_topology(generation, topology)) return;

  auto hint = "choose from " + join(generation.topologies, ", ");
  if (generation.max_chips > 0) {
    hint += fmt::format(", or multiples of 4 in ascending order, with up to {} chips", generation.max_chips);
  }
  throw usage_error(fmt::format("{} has no topology {}", generation.name, topology), hint);
}

// `wanted` is zero for the usual layout.
int choose_chips_per_host(const Generation& generation, const TpuSlice& slice, int wanted) {
  // Eight chips of v5e or v6e are either one host or two.
  const bool has_two_layouts = generation.cores_per_chip == 1 && slice.chips == 8;
  const int usual = has_two_layouts ? slice.chips : std::min(slice.chips, kUsualChipsPerHost);
  if (wanted == 0 || wanted == usual) return usual;
  if (has_two_layouts && wanted == kUsualChipsPerHost) return wanted;

  const auto possible = has_two_layouts ? "8 or 4" : std::to_string(usual);
  throw usage_error(fmt::format("{} has {} chips per host, not {}", slice.type, possible, wanted));
}

// "v6e-4x4", as XPK names a slice, is v6e with the topology 4x4.
Tpu with_shape_as_topology(Tpu tpu) {
  const auto [name, shape] = cut(lower(tpu.type), "-");
  if (!contains(shape, "x")) return tpu;
  if (!tpu.topology.empty() && lower(tpu.topology) != shape) {
    throw usage_error(fmt::format("{} has the topology {}, not {}", tpu.type, shape, tpu.topology),
                      "leave out --tpu-topology");
  }
  tpu.type = name;
  tpu.topology = shape;
  return tpu;
}

// As in "tpu-v9-slice". A type ends in its number of cores instead.
bool is_node_label(const std::string& type) {
  return type.starts_with("tpu-") && only_alnum_or(type, "-") && !is_digit(type.back());
}

// A type newer than the table, named by its node label.
TpuSlice unlisted_slice(const Tpu& tpu) {
  if (tpu.topology.empty()) throw usage_error(fmt::format("the TPU label '{}' needs --tpu-topology", tpu.type));

  const int chips = chips_of(tpu.topology);
  const int per_host = tpu.chips_per_host > 0 ? tpu.chips_per_host : std::min(chips, kUsualChipsPerHost);
  if (chips % per_host != 0) throw usage_error(fmt::format("{} chips do not fill hosts of {}", chips, per_host));

  return {.type = tpu.type,
          .generation = tpu.type,
          .cores = chips,
          .chips = chips,
          .chips_per_host = per_host,
          .topology = lower(tpu.topology),
          .node_label = tpu.type};
}

}  // namespace

TpuSlice resolve_tpu(const Tpu& requested) {
  if (is_node_label(requested.type)) return unlisted_slice(requested);
  const auto tpu = with_shape_as_topology(requested);

  // With a topology, the number of cores may be left out.
  const auto [name, cores] = cut(lower(tpu.type), "-");
  const auto& generation = find_generation(name, tpu.type);
  auto topology = lower(tpu.topology);
  if (topology.empty()) topology = usual_topology(generation, to_integer(cores).value_or(0), tpu.type);
  check_topology(generation, topology);

  TpuSlice slice{.type = type_of(generation, topology),
                 .generation = generation.name,
                 .cores = cores_of(generation, topology),
                 .chips = chips_of(topology),
                 .topology = topology,
                 .node_label = generation.node_label};
  if (!cores.empty() && cores != std::to_string(slice.cores)) {
    throw usage_error(fmt::format("topology {} is a {}, not a {}", slice.topology, slice.type, tpu.type),
                      "the number in a type counts cores, and the topology counts chips");
  }

  slice.chips_per_host = choose_chips_per_host(generation, slice, tpu.chips_per_host);
  slice.machine_type = machine_type_of(generation, slice.chips_per_host);
  if (slice.type == kV3DeviceType) {
    slice.node_label = kV3DeviceLabel;
    slice.machine_type = kV3DeviceMachine;
  }
  return slice;
}

std::optional<Tpu> tpu_of_machine(std::string_view machine_type) {
  if (machine_type == kV3DeviceMachine) return Tpu{.type = "v3", .chips_per_host = kUsualChipsPerHost};

  for (const auto& generation : generations()) {
    for (const int chips : {1, 4, 8}) {
      if (machine_type == machine_type_of(generation, chips)) {
        return Tpu{.type = generation.name, .chips_per_host = chips};
      }
    }
  }
  return std::nullopt;
}

std::string tpu_type_of_node_label(const std::string& label) {
  if (label == kV3DeviceLabel) return "v3";
  const auto generation = std::ranges::find(generations(), label, &Generation::node_label);
  return generation == generations().end() ? label : generation->name;
}

}  // namespace train
