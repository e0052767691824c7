#include "backends/common/inside/container_usage.hpp"

#include <algorithm>
#include <map>

#include "backends/common/inside/nvidia_smi.hpp"

namespace train {
namespace {

constexpr const char* kMeasureScript =
#include "backends/common/inside/measure.sh.inc"
    ;
// What follows this is from nvidia-smi.
constexpr std::string_view kGpusHeading = "\ngpus\n";

// The numbers that measure.sh has printed, under labels such as "memory.max" and "cpu.stat usage_usec".
class CgroupFigures {
 public:
  explicit CgroupFigures(std::string_view output) {
    for (const auto& line : split(output, "\n")) {
      auto words = split(line, " ");
      // "uptime 1234.56 4321.00" is taken in hundredths of a second.
      if (words.size() == 3 && words[0] == "uptime") words = {words[0], replace_all(words[1], ".", "")};
      const auto number = to_integer(words.back());
      words.pop_back();
      if (number && *number >= 0) readings_[join(words, " ")].push_back(*number);
    }
  }

  [[nodiscard]] std::optional<std::int64_t> value(const std::string& label) const {
    const auto found = readings_.find(label);
    if (found == readings_.end()) return std::nullopt;
    return found->second.back();
  }

  // How much a counter has grown between its two readings.
  [[nodiscard]] std::optional<double> seconds_passed(const std::string& label, double units_per_second) const {
    const auto found = readings_.find(label);
    if (found == readings_.end() || found->second.size() != 2) return std::nullopt;
    return static_cast<double>(found->second[1] - found->second[0]) / units_per_second;
  }

 private:
  std::map<std::string, std::vector<std::int64_t>> readings_;
};

// What each version of cgroups calls the figures.
struct CgroupLabels {
  const char* cpu_time;
  double cpu_units_per_second;
  const char* memory;
  const char* unused_cache;
  const char* memory_limit;
};
constexpr CgroupLabels kCgroupV1{.cpu_time = "cpuacct.usage",
                                 .cpu_units_per_second = 1e9,
                                 .memory = "memory.usage_in_bytes",
                                 .unused_cache = "memory.stat total_inactive_file",
                                 .memory_limit = "memory.limit_in_bytes"};
constexpr CgroupLabels kCgroupV2{.cpu_time = "cpu.stat usage_usec",
                                 .cpu_units_per_second = 1e6,
                                 .memory = "memory.current",
                                 .unused_cache = "memory.stat inactive_file",
                                 .memory_limit = "memory.max"};

}  // namespace

Strings measure_command(const std::string& cgroup_mount, const std::string& cgroup_list) {
  Strings words{"/bin/sh", "-c", kMeasureScript, "sh", cgroup_mount, cgroup_list};
  append(words, gpu_query());
  return words;
}

ReplicaUsage read_measurements(std::string_view output) {
  constexpr double kUptimeUnitsPerSecond = 100;
  // Where version 2 says "max", version 1 has a number near the largest there is.
  constexpr std::int64_t kUnlimited = INT64_MAX / 2;

  const auto [files, gpus] = cut(output, kGpusHeading);
  const CgroupFigures figures(files);
  const auto& labels = figures.value(kCgroupV2.memory) ? kCgroupV2 : kCgroupV1;
  const auto elapsed = figures.seconds_passed("uptime", kUptimeUnitsPerSecond);
  const auto cpu_time = figures.seconds_passed(labels.cpu_time, labels.cpu_units_per_second);
  const auto memory = figures.value(labels.memory);
  if (!cpu_time || !memory) throw Error(ErrorKind::rejected, "its container has no figures in /sys/fs/cgroup");
  constexpr double kShortestInterval = 0.5;
  if (!elapsed || *elapsed < kShortestInterval) throw Error(ErrorKind::rejected, "its image has no `sleep`");

  // The kubelet counts the working set in the same way.
  const auto working_set = *memory - figures.value(labels.unused_cache).value_or(0);
  ReplicaUsage usage{.cpu_cores = *cpu_time / *elapsed, .memory_bytes = std::max<std::int64_t>(working_set, 0)};
  const auto limit = figures.value(labels.memory_limit).value_or(kUnlimited);
  if (limit < kUnlimited) usage.memory_limit = limit;
  if (has_reached_gpus(output)) read_gpu_query(gpus, usage);
  return usage;
}

bool has_reached_gpus(std::string_view output) { return contains(output, kGpusHeading); }

}  // namespace train
