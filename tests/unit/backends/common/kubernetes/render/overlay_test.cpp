#include "backends/common/kubernetes/render/overlay.hpp"

#include "core/document/document.hpp"
#include "unit/backends/common/kubernetes/render/manifests.hpp"

namespace train {

TEST_CASE("an overlay merges into the main container, and adds to the tolerations") {
  auto pod_template =
      parse_document("spec: {containers: [{name: pytorch, image: a}], tolerations: [{key: ours}]}", "pod");
  const auto overlay =
      parse_document("{containers: [{image: b}, {name: train, tty: true}], tolerations: [{key: yours}]}", "o");
  k8s::apply_overlay(pod_template, overlay, "pytorch");

  CHECK(to_json(pod_template) == yaml_as_json(R"(
      spec:
        containers: [{name: pytorch, image: b, tty: true}]
        tolerations: [{key: yours}, {key: ours}])"));
}

TEST_CASE("a mistake in an overlay is reported") {
  check_messages(
      "kubernetes", kPlainJob,
      {
          {"overlay: {spec: {}, status: {}}", {}, "--overlay: a pod template has no key status"},
          {"overlay: {apiVersion: batch/v1, kind: Job, spec: {}}", {}, "this is a whole Job manifest | keep only the"},
          {"overlay: {apiVersion: v1, kind: Pod, spec: {}}", {}, "remove `apiVersion` and `kind`"},
          {"overlay: {containers: [{name: proxy}]}", {}, "the job cannot end while the container proxy runs"},
      });
}

TEST_CASE("an overlay can take PID 1 away from the launcher") {
  const std::vector<std::pair<std::string, bool>> rows{
      {"{}", false},
      {"shareProcessNamespace: false", false},
      {"metadata: {labels: {hostPID: 'true'}}", false},
      {"shareProcessNamespace: true", true},
      {"spec: {shareProcessNamespace: true}", true},
      {"hostPID: true", true},
  };
  for (const auto& [overlay, shares] : rows) {
    CAPTURE(overlay);
    CHECK(k8s::shares_process_namespace({.overlay = parse_document(overlay, "overlay")}) == shares);
  }
}

}  // namespace train
