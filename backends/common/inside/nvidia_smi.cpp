#include "backends/common/inside/nvidia_smi.hpp"

#include "core/base/units.hpp"

namespace train {
namespace {

// A figure that a GPU does not give is a remark in brackets, such as [N/A].
std::optional<std::int64_t> gpu_memory_bytes(const std::string& mebibytes) {
  const auto count = to_integer(mebibytes);
  if (!count || *count < 0 || *count > INT32_MAX) return std::nullopt;
  return *count * kMiB;
}

// Nothing for a message, such as that one of the GPUs has fallen off the bus.
std::optional<GpuUsage> read_gpu(const std::string& line) {
  enum Field : std::uint8_t { index, uuid, busy_percent, used_memory, total_memory, model };
  const auto fields = split(line, ", ");
  if (fields.size() <= model) return std::nullopt;
  const auto number = to_integer(fields[index]);
  if (!number) return std::nullopt;

  return GpuUsage{.index = static_cast<int>(*number),
                  .uuid = fields[uuid],
                  .model = join(Strings(fields.begin() + model, fields.end()), ", "),
                  .busy_percent = to_integer(fields[busy_percent]),
                  .used_bytes = gpu_memory_bytes(fields[used_memory]),
                  .total_bytes = gpu_memory_bytes(fields[total_memory])};
}

}  // namespace

Strings gpu_query() {
  return {"nvidia-smi", "--query-gpu=index,uuid,utilization.gpu,memory.used,memory.total,name",
          "--format=csv,noheader,nounits"};
}

void read_gpu_query(std::string_view output, ReplicaUsage& usage) {
  const auto lines = split(trim(output), "\n");
  for (const auto& line : lines) {
    if (auto gpu = read_gpu(trim(line))) usage.gpus.push_back(std::move(*gpu));
  }
  if (!usage.gpus.empty()) return;
  usage.gpu_failure = lines.front().empty() ? "nvidia-smi gave no answer" : trim(lines.front());
}

}  // namespace train
