#include "backends/common/inside/nvidia_smi.hpp"

#include "unit/support/testing.hpp"

// No GPU has produced these lines. They follow the CSV format in nvidia-smi's manual, and reports of MIG instances.
namespace train {

TEST_CASE("each line of nvidia-smi is a GPU, whose memory is in MiB") {
  ReplicaUsage usage;
  read_gpu_query(
      "0, GPU-5fd4f087, 97, 30000, 40960, NVIDIA A100-SXM4-40GB\n"
      "1, GPU-1c2d3e4f, 0, 4, 15360, Tesla T4, 16GB\n",
      usage);

  REQUIRE(usage.gpus.size() == 2);
  CHECK(usage.gpus[0].model == "NVIDIA A100-SXM4-40GB");
  CHECK(usage.gpus[0].busy_percent == 97);
  CHECK(usage.gpus[0].used_bytes == 30000 * kMiB);
  CHECK(usage.gpus[0].total_bytes == 40 * kGiB);
  CHECK(usage.gpus[1].index == 1);
  CHECK(usage.gpus[1].model == "Tesla T4, 16GB");
  CHECK(usage.gpu_failure.empty());
}

TEST_CASE("a figure that a GPU does not give is missing, not zero") {
  ReplicaUsage usage;
  read_gpu_query("0, GPU-1, [N/A], [Insufficient Permissions], [Not Supported], NVIDIA H100\n", usage);

  REQUIRE(usage.gpus.size() == 1);
  CHECK_FALSE(usage.gpus[0].busy_percent);
  CHECK_FALSE(usage.gpus[0].used_bytes);
  CHECK_FALSE(usage.gpus[0].total_bytes);
}

TEST_CASE("an answer of nvidia-smi that names no GPU is its failure") {
  const auto [output, failure] = GENERATE(table<std::string, std::string>({
      {"Failed to initialize NVML: Unknown Error\n", "Failed to initialize NVML: Unknown Error"},
      {"No devices were found\n\n", "No devices were found"},
      {"", "nvidia-smi gave no answer"},
  }));
  ReplicaUsage usage;
  read_gpu_query(output, usage);
  CHECK(usage.gpus.empty());
  CHECK(usage.gpu_failure == failure);
}

}  // namespace train
