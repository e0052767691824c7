#include "core/spec/misplaced_keys.hpp"

#include "core/document/document.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a job file's key that is written like a flag gets a hint that shows what to write") {
  const StringMap error_of_file{
      {"nodes: 3", "f:1: nodes: unknown key | write `roles: {chief: {}, worker: {replicas: 2}}`, or give --nodes 3"},
      {"num_nodes: 1", "f:1: num_nodes: unknown key | remove it"},
      {"nodes: [a]", "f:1: nodes: unknown key | write `roles: {chief: {}, worker: {replicas: N}}`"},
      {"gpu: t4:1", "f:1: gpu: unknown key | set it for each role, as in `roles: {chief: {accelerator:"},
      {"memory: 1Gi", "f:1: memory: unknown key | set it for each role, as in `roles: {chief: {memory: ...}}`"},
      {"package-path: p", "f:1: package-path: unknown key | it goes under `code`, as in `code: {packagePath: ...}`"},
      {"moduleName: m", "f:1: moduleName: unknown key | write `module` instead"},
      {"roles: {worker: {nodes: 2}}", "f:1: nodes: unknown key | write `replicas` instead"},
      {"roles: {worker: {replicas: 2, cpu: 1}, x-base: {gpu: 1}, chief: null}\nenv: {nodes: 2}", "no error"},
  };
  for (const auto& row : error_of_file) {
    const auto file = parse_document(row.first, "f");
    const auto error = refusal([&] { refuse_misplaced_keys(Field(file, "f")); });
    CHECK(error.substr(0, row.second.size()) == row.second);
  }
}

}  // namespace train
