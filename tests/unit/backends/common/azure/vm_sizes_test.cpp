#include "backends/common/azure/vm_sizes.hpp"

#include "unit/support/testing.hpp"

namespace train {
namespace {

Size with_gpus(const std::string& type, int count) { return {.accelerator = {type, count}}; }

Strings messages_of(Notices& notices) {
  Recorder recorder;
  notices.flush(recorder, false);
  return recorder.lines;
}

}  // namespace

TEST_CASE("a replica gets the smallest Azure VM size that fits") {
  using enum AzureEra;
  struct Case {
    Size size;
    AzureEra era;
    const char* expected;
  };
  const Case cases[] = {
      {{}, today, "Standard_F2s_v2"},
      {{.machine_type = "n1-standard-4"}, today, "Standard_D4s_v3"},
      {{.machine_type = "n1-highmem-8"}, year_2018, "Standard_E8s_v3"},
      {{.millicpus = 4500}, today, "Standard_F8s_v2"},
      {with_gpus("", 1), today, "Standard_NC4as_T4_v3"},
      {with_gpus("", 1), year_2018, "Standard_NC6"},
      {with_gpus("nvidia-tesla-k80", 2), today, "Standard_NC64as_T4_v3"},
      {with_gpus("nvidia-tesla-k80", 2), year_2018, "Standard_NC12"},
      {with_gpus("nvidia-tesla-v100", 1), today, "Standard_NC24ads_A100_v4"},
      {with_gpus("nvidia-tesla-v100", 1), year_2018, "Standard_NC6s_v3"},
      // Where a size has the very model, it beats the substitute.
      {with_gpus("nvidia-tesla-v100", 8), today, "Standard_ND40rs_v2"},
      {with_gpus("nvidia-tesla-a100", 8), today, "Standard_ND96asr_v4"},
      {with_gpus("nvidia-h100-mega-80gb", 8), today, "Standard_ND96isr_H100_v5"},
  };
  for (const auto& [size, era, expected] : cases) {
    Notices notices;
    CHECK(choose_azure_size(size, era, notices).name == expected);
  }
}

TEST_CASE("the choice of an Azure VM size is reported, and adds no GPUs to get more CPUs") {
  Notices notices;
  choose_azure_size({.machine_type = "n1-standard-4"}, AzureEra::today, notices);
  choose_azure_size({.machine_type = "n1-standard-32", .accelerator = {"", 1}}, AzureEra::today, notices);

  CHECK(messages_of(notices) ==
        Strings{"n1-standard-4 runs as Standard_D4s_v3 (4 CPUs, 16 GiB)",
                "n1-standard-32 with 1 x GPU runs as Standard_NC16as_T4_v3 (16 CPUs, 110 GiB, 1 x nvidia-tesla-t4), "
                "which has less CPU or memory than was asked for; --vm-size chooses another"});
}

TEST_CASE("GPUs that no Azure VM size has are refused") {
  Notices notices;
  CHECK(refusal([&] { choose_azure_size(with_gpus("nvidia-tesla-t4", 8), AzureEra::today, notices); }) ==
        "no known VM size has 8 x t4 | give --vm-size, or another GPU type");
  CHECK(refusal([&] { choose_azure_size(with_gpus("nvidia-tesla-t4", 1), AzureEra::year_2018, notices); }) ==
        "no known VM size has 1 x t4 | give --vm-size, or another GPU type");
}

TEST_CASE("a named Azure VM size is checked only as far as it is known") {
  Notices notices;
  CHECK(refusal([&] { check_azure_size("standard_nc4as_t4_v3", {"", 2}, AzureEra::today, notices); }) ==
        "--vm-size standard_nc4as_t4_v3 has 1 GPU, and a replica asks for 2 | choose a larger size, or leave it out");

  check_azure_size("Standard_Future", {"", 16}, AzureEra::today, notices);
  check_azure_size("Standard_NC12", {"", 1}, AzureEra::year_2018, notices);
  check_azure_size("Standard_NC6", {"", 1}, AzureEra::today, notices);
  CHECK(messages_of(notices) == Strings{"Azure has retired the VM size Standard_NC6"});
}

}  // namespace train
