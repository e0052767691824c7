#include "core/catalog/accelerators.hpp"
#include "core/catalog/machines.hpp"
#include "core/catalog/runtimes.hpp"
#include "core/catalog/tpus.hpp"
#include "core/spec/names.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a legacy machine name gives its machine and GPUs") {
  const auto size = resolve_machine_type("complex_model_m_gpu");
  CHECK(size.machine_type == "n1-standard-16");
  CHECK(size.accelerator == Accelerator{"nvidia-tesla-k80", 4});
}

TEST_CASE("a misspelt name is answered with the nearest") {
  CHECK(refusal([] { resolve_machine_type("n1-standrd-4"); }) ==
        "unknown machine type 'n1-standrd-4' | did you mean n1-standard-4?");
  CHECK(contains(refusal([] { parse_gpu_type("nvidia-tesla-v10"); }), "nvidia-tesla-v100"));
  CHECK(refusal([] { resolve_tpu({"v5litepod-12"}); }) ==
        "there is no TPU type 'v5litepod-12' | the nearest are v5litepod-8 and v5litepod-16");
}

TEST_CASE("a pod of a machine type asks for less than the machine, and for most of it") {
  const Size size{GENERATE("n1-standard-4", "n1-highcpu-8", "n1-highmem-96", "a3-ultragpu-8g")};
  CAPTURE(size.machine_type);
  CHECK(pod_resources(size).millicpus < whole_resources(size).millicpus);
  CHECK(pod_resources(size).memory_bytes < whole_resources(size).memory_bytes);
  CHECK(pod_resources(size).memory_bytes * 2 > whole_resources(size).memory_bytes);
}

TEST_CASE("a runtime version gives its nearest image") {
  CHECK(runtime_image("1.15", "3.7", true).image == "tensorflow/tensorflow:1.15.5-gpu-py3");
  CHECK(runtime_image("1.2", "", false).python_version == "2.7");
  CHECK(runtime_image("2.10", "", false).image == "tensorflow/tensorflow:2.10.0");
}

// Jobs are found by these names, so the expected values may never change.
TEST_CASE("native names are short, valid and distinct") {
  CHECK(dns_name("a-b") == "a-b");
  CHECK(dns_name("a_b") == "a-b-648fa9");
  CHECK(dns_name("2024").starts_with("job-2024-"));
  CHECK(dns_name(std::string(128, 'x')).size() == 40);
  CHECK(dns_name(std::string(128, 'x')) != dns_name(std::string(127, 'x')));
}

TEST_CASE("a file path given as a module is answered with the module") {
  const std::string given = GENERATE("trainer/task.py", "./trainer/task", "trainer.task.py");
  CHECK(refusal([&] { check_module_name(given); }).ends_with("try --module-name trainer.task"));
}

}  // namespace train
