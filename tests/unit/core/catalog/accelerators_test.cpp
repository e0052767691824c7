#include "core/catalog/accelerators.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("every spelling of a GPU gives Google's name for it") {
  const StringMap type_of_name{{"NVIDIA_TESLA_T4", "nvidia-tesla-t4"}, {"t4", "nvidia-tesla-t4"},
                               {"nvidia-v100", "nvidia-tesla-v100"},   {"H100", "nvidia-h100-80gb"},
                               {"a100-40gb", "nvidia-tesla-a100"},     {"a100_80gb", "nvidia-a100-80gb"}};
  for (const auto& [name, type] : type_of_name) CHECK(parse_gpu_type(name) == type);
}

TEST_CASE("a misspelt GPU is answered in the form that was typed") {
  CHECK(refusal([] { parse_gpu_type("nvidia-tesla-v10"); }).ends_with("did you mean nvidia-tesla-v100?"));
  CHECK(refusal([] { parse_gpu_type("v1000"); }) == "unknown GPU type 'v1000' | did you mean v100?");
}

TEST_CASE("only the K80 is retired") {
  CHECK(gpu_successor("nvidia-tesla-k80").value_or("") == "nvidia-tesla-t4");
  CHECK(!gpu_successor("nvidia-tesla-p4"));
}

}  // namespace train
