#pragma once

#include <string_view>

#include "core/document/value.hpp"

namespace train::k8s {

struct Kind {
  std::string_view name;
  std::string_view api_version;
  std::string_view plural;
  bool namespaced = true;

  bool operator==(const Kind&) const = default;
};

inline constexpr Kind kPod{"Pod", "v1", "pods"};
inline constexpr Kind kService{"Service", "v1", "services"};
inline constexpr Kind kConfigMap{"ConfigMap", "v1", "configmaps"};
inline constexpr Kind kSecret{"Secret", "v1", "secrets"};
inline constexpr Kind kClaim{"PersistentVolumeClaim", "v1", "persistentvolumeclaims"};
inline constexpr Kind kStorageClass{"StorageClass", "storage.k8s.io/v1", "storageclasses", false};
inline constexpr Kind kEvent{"Event", "v1", "events"};
inline constexpr Kind kNode{"Node", "v1", "nodes", false};
inline constexpr Kind kJob{"Job", "batch/v1", "jobs"};
inline constexpr Kind kJobSet{"JobSet", "jobset.x-k8s.io/v1alpha2", "jobsets"};
inline constexpr Kind kTfJob{"TFJob", "kubeflow.org/v1", "tfjobs"};
inline constexpr Kind kPyTorchJob{"PyTorchJob", "kubeflow.org/v1", "pytorchjobs"};
inline constexpr Kind kJaxJob{"JAXJob", "kubeflow.org/v1", "jaxjobs"};
inline constexpr Kind kXgboostJob{"XGBoostJob", "kubeflow.org/v1", "xgboostjobs"};
inline constexpr Kind kTrainJob{"TrainJob", "trainer.kubeflow.org/v1alpha1", "trainjobs"};

// One of those above that train creates, or null.
const Kind* find_kind(std::string_view name);
const Kind& kind_of(const Value& object);

inline const std::string& name_of_object(const Value& object) { return object["metadata"]["name"].text(); }
inline const std::string& uid_of(const Value& object) { return object["metadata"]["uid"].text(); }
inline const std::string& label(const Value& object, std::string_view key) {
  return object["metadata"]["labels"][key].text();
}
inline const std::string& annotation(const Value& object, std::string_view key) {
  return object["metadata"]["annotations"][key].text();
}
// The condition of that type if it is true, else null.
const Value& true_condition(const Value& object, std::string_view type);

}  // namespace train::k8s
