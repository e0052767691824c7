#include "backends/common/kubernetes/client/kinds.hpp"

#include "core/base/error.hpp"

namespace train::k8s {

const Kind* find_kind(std::string_view name) {
  for (const auto* kind : {&kPod, &kService, &kConfigMap, &kSecret, &kStorageClass, &kPvc, &kJob, &kJobSet, &kTfJob,
                           &kPyTorchJob, &kJaxJob, &kXgboostJob, &kTrainJob}) {
    if (kind->name == name) return kind;
  }
  return nullptr;
}

const Kind& kind_of(const Value& object) {
  const auto* kind = find_kind(object["kind"].text());
  if (!kind) {
    throw Error(ErrorKind::unavailable, "the server's reply is not a Kubernetes object", "check the server's address");
  }
  return *kind;
}

Value reference_to_owner(const Value& owner) {
  const auto& kind = kind_of(owner);
  return Map{
      {"apiVersion", kind.api_version}, {"kind", kind.name}, {"name", name_of_object(owner)}, {"uid", uid_of(owner)}};
}

const Value& true_condition(const Value& object, std::string_view type) {
  static const Value kNone;
  for (const auto& condition : object["status"]["conditions"].items()) {
    if (condition["type"].text() == type && condition["status"].is_true()) return condition;
  }
  return kNone;
}

}  // namespace train::k8s
