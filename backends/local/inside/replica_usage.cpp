#include "backends/local/inside/replica_usage.hpp"

#include <unistd.h>

#include <algorithm>

#include "backends/common/inside/nvidia_smi.hpp"
#include "core/base/units.hpp"
#include "core/os/process.hpp"

namespace train::local {
namespace {

// From a line such as "Pss:    1234 kB".
std::optional<std::int64_t> memory_figure(pid_t id, const std::string& file, const std::string& label) {
  const auto after_label = cut(read_process_file(id, file), "\n" + label + ":").second;
  const auto kibibytes = to_integer(trim(cut(after_label, "kB").first));
  if (!kibibytes) return std::nullopt;
  return *kibibytes * kKiB;
}

}  // namespace

double cpu_seconds(const std::vector<ProcessInfo>& processes) {
  std::int64_t ticks = 0;
  for (const auto& process : processes) ticks += process.cpu_time;
  return static_cast<double>(ticks) / static_cast<double>(sysconf(_SC_CLK_TCK));
}

std::int64_t resident_bytes(const std::vector<ProcessInfo>& processes) {
  std::int64_t total = 0;
  for (const auto& process : processes) {
    auto bytes = memory_figure(process.id, "smaps_rollup", "Pss");
    // Linux has that file since 4.14.
    if (!bytes) bytes = memory_figure(process.id, "status", "VmRSS");
    total += bytes.value_or(0);
  }
  return total;
}

void add_gpus(ReplicaUsage& usage) {
  const auto query = gpu_query();
  if (!find_program(query.front())) return;
  try {
    read_gpu_query(run_process(query).output, usage);
  } catch (const Error& error) {
    // It hangs when a GPU does.
    if (error.kind() != ErrorKind::timed_out) throw;
    read_gpu_query("", usage);
  }
}

void keep_visible_gpus(std::vector<GpuUsage>& gpus, const std::string& visible_devices) {
  const auto names = split(visible_devices, ",");
  std::erase_if(gpus, [&](const GpuUsage& gpu) {
    return std::ranges::none_of(names, [&](const std::string& name) {
      return trim(name) == std::to_string(gpu.index) || (name.starts_with("GPU-") && gpu.uuid.starts_with(name));
    });
  });
}

}  // namespace train::local
