#include "core/catalog/tpus.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "core/base/error.hpp"

namespace train {
namespace {

using Shape = std::vector<int>;

struct Generation {
  std::string name;
  std::string alias;
  int cores_per_chip;
  std::string node_label;
  // Without the chips per host, which end the name.
  std::string machine_series;
  // The usual shape of each size, smallest first.
  Strings shapes;
  // Zero where only the listed shapes exist.
  int most_chips = 0;
};

const std::vector<Generation>& generations() {
  static const auto kAll = [] {
    const Strings v2{"2x2", "4x4", "4x8", "8x8", "8x16", "16x16"};
    const Strings flat{"1x1", "2x2", "2x4", "4x4", "4x8", "8x8", "8x16", "16x16"};
    const Strings v4{"2x2x1",  "2x2x2", "2x2x4", "2x4x4",  "4x4x4",  "4x4x8",
                     "4x4x12", "4x8x8", "8x8x8", "8x8x12", "8x8x16", "8x16x16"};
    auto v3 = v2;
    append(v3, {"16x32", "32x32"});
    auto v5p = v4;
    append(v5p, {"16x16x16", "16x16x24"});
    return std::vector<Generation>{
        {"v2", "v2", 2, "", "", v2},
        {"v3", "v3", 2, "tpu-v3-slice", "ct3p-hightpu", v3},
        {"v4", "v4", 2, "tpu-v4-podslice", "ct4p-hightpu", v4, 4096},
        {"v5litepod", "v5e", 1, "tpu-v5-lite-podslice", "ct5lp-hightpu", flat},
        {"v5p", "v5p", 2, "tpu-v5p-slice", "ct5p-hightpu", v5p, 8960},
        {"v6e", "trillium", 1, "tpu-v6e-slice", "ct6e-standard", flat},
        {"tpu7x", "v7x", 2, "tpu7x", "tpu7x-standard", v5p, 9216},
    };
  }();
  return kAll;
}

Shape parse_shape(std::string_view topology) {
  Shape shape;
  for (const auto& side : split(lower(topology), "x")) {
    const auto length = to_integer(side).value_or(0);
    if (length < 1 || length > 1024 || shape.size() == 3) {
      throw usage_error(fmt::format("'{}' is not a TPU topology", topology), "write it like 4x4 or 2x2x4");
    }
    shape.push_back(static_cast<int>(length));
  }
  return shape;
}

int chips_of(std::string_view topology) {
  const auto shape = parse_shape(topology);
  return std::accumulate(shape.begin(), shape.end(), 1, std::multiplies());
}

std::string type_of(const Generation& generation, std::string_view topology) {
  return fmt::format("{}-{}", generation.name, chips_of(topology) * generation.cores_per_chip);
}

std::string usual_topology(const Generation& generation, std::int64_t cores, const std::string& type) {
  Strings neighbours;
  for (const auto& topology : generation.shapes) {
    const int size = chips_of(topology) * generation.cores_per_chip;
    if (size == cores) return topology;
    if (size < cores) neighbours.clear();
    neighbours.push_back(type_of(generation, topology));
    if (size > cores) break;
  }
  throw usage_error(fmt::format("there is no TPU type '{}'", type),
                    fmt::format("the nearest {} {}{}", neighbours.size() == 1 ? "is" : "are", join(neighbours, " and "),
                                generation.most_chips > 0 && cores > 128 ? "; other sizes need --tpu-topology" : ""));
}

void check_topology(const Generation& generation, const std::string& topology) {
  if (contains(generation.shapes, topology)) return;
  const auto shape = parse_shape(topology);
  if (shape.size() == 3 && chips_of(topology) <= generation.most_chips && std::ranges::is_sorted(shape) &&
      std::ranges::all_of(shape, [](int side) { return side % 4 == 0; })) {
    return;
  }
  auto hint = "choose from " + join(generation.shapes, ", ");
  if (generation.most_chips > 0) {
    hint += fmt::format(", or rising multiples of 4 with up to {} chips", generation.most_chips);
  }
  throw usage_error(fmt::format("{} has no topology {}", generation.name, topology), hint);
}

int chips_per_host(const Generation& generation, const TpuSlice& slice, int wanted) {
  const bool two_layouts = generation.cores_per_chip == 1 && slice.chips == 8;
  const int usual = two_layouts ? 8 : std::min(slice.chips, 4);
  if (wanted == 0 || wanted == usual) return usual;
  if (two_layouts && wanted == 4) return wanted;
  throw usage_error(fmt::format("{} has {} chips per host, not {}", slice.type,
                                two_layouts ? "8 or 4" : std::to_string(usual), wanted));
}

// A type newer than the table, named by its node label.
TpuSlice unlisted_slice(const Tpu& tpu) {
  if (tpu.topology.empty()) throw usage_error(fmt::format("the TPU label '{}' needs --tpu-topology", tpu.type));
  const int chips = chips_of(tpu.topology);
  const int per_host = tpu.chips_per_host > 0 ? tpu.chips_per_host : std::min(chips, 4);
  if (chips % per_host != 0) throw usage_error(fmt::format("{} chips do not fill hosts of {}", chips, per_host));
  return {tpu.type, tpu.type, chips, chips, per_host, lower(tpu.topology), tpu.type, ""};
}

}  // namespace

TpuSlice resolve_tpu(const Tpu& tpu) {
  if (tpu.type.starts_with("tpu-") && only_alnum_or(tpu.type, "-") && !is_digit(tpu.type.back()))
    return unlisted_slice(tpu);
  const auto [name, size] = cut(lower(tpu.type), "-");
  Strings names;
  for (const auto& generation : generations()) {
    names.push_back(generation.name);
    if (name != generation.name && name != generation.alias) continue;

    TpuSlice slice{.generation = generation.name, .topology = lower(tpu.topology), .node_label = generation.node_label};
    if (slice.topology.empty()) slice.topology = usual_topology(generation, to_integer(size).value_or(0), tpu.type);
    check_topology(generation, slice.topology);
    slice.type = type_of(generation, slice.topology);
    slice.chips = chips_of(slice.topology);
    slice.cores = slice.chips * generation.cores_per_chip;
    if (!size.empty() && size != std::to_string(slice.cores)) {
      throw usage_error(fmt::format("topology {} is a {}, not a {}", slice.topology, slice.type, tpu.type),
                        "the number in a type counts cores, and the topology counts chips");
    }
    slice.chips_per_host = chips_per_host(generation, slice, tpu.chips_per_host);
    slice.machine_type = fmt::format("{}-{}t", generation.machine_series, slice.chips_per_host);
    if (slice.type == "v3-8") {
      slice.node_label = "tpu-v3-device";
      slice.machine_type = "ct3-hightpu-4t";
    }
    return slice;
  }
  throw usage_error(fmt::format("unknown TPU type '{}'", tpu.type),
                    fmt::format("write it like v5litepod-16, starting with one of {}", join(names, ", ")));
}

std::optional<Tpu> tpu_of_machine(std::string_view machine_type) {
  if (machine_type == "ct3-hightpu-4t") return Tpu{.type = "v3", .chips_per_host = 4};
  for (const auto& generation : generations()) {
    for (const int chips : {1, 4, 8}) {
      if (machine_type == fmt::format("{}-{}t", generation.machine_series, chips)) {
        return Tpu{.type = generation.name, .chips_per_host = chips};
      }
    }
  }
  return std::nullopt;
}

}  // namespace train
