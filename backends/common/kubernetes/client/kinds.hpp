#pragma once

#include <string>
#include <string_view>

#include "core/document/value.hpp"

// The kinds of Kubernetes objects that train uses, and the fields that all of them have.
namespace train::k8s {

struct Kind {
  std::string_view name;
  std::string_view api_version;
  // The name of the resource in URLs and in RBAC rules.
  std::string_view plural;
  bool namespaced = true;

  bool operator==(const Kind&) const = default;
};

inline constexpr Kind kPod{.name = "Pod", .api_version = "v1", .plural = "pods"};
inline constexpr Kind kService{.name = "Service", .api_version = "v1", .plural = "services"};
inline constexpr Kind kConfigMap{.name = "ConfigMap", .api_version = "v1", .plural = "configmaps"};
inline constexpr Kind kSecret{.name = "Secret", .api_version = "v1", .plural = "secrets"};
inline constexpr Kind kPvc{.name = "PersistentVolumeClaim", .api_version = "v1", .plural = "persistentvolumeclaims"};
inline constexpr Kind kStorageClass{
    .name = "StorageClass", .api_version = "storage.k8s.io/v1", .plural = "storageclasses", .namespaced = false};
inline constexpr Kind kEvent{.name = "Event", .api_version = "v1", .plural = "events"};
inline constexpr Kind kNode{.name = "Node", .api_version = "v1", .plural = "nodes", .namespaced = false};
inline constexpr Kind kNamespaceKind{
    .name = "Namespace", .api_version = "v1", .plural = "namespaces", .namespaced = false};
inline constexpr Kind kJob{.name = "Job", .api_version = "batch/v1", .plural = "jobs"};
inline constexpr Kind kJobSet{.name = "JobSet", .api_version = "jobset.x-k8s.io/v1alpha2", .plural = "jobsets"};
inline constexpr Kind kTfJob{.name = "TFJob", .api_version = "kubeflow.org/v1", .plural = "tfjobs"};
inline constexpr Kind kPyTorchJob{.name = "PyTorchJob", .api_version = "kubeflow.org/v1", .plural = "pytorchjobs"};
inline constexpr Kind kJaxJob{.name = "JAXJob", .api_version = "kubeflow.org/v1", .plural = "jaxjobs"};
inline constexpr Kind kXgboostJob{.name = "XGBoostJob", .api_version = "kubeflow.org/v1", .plural = "xgboostjobs"};
inline constexpr Kind kTrainJob{
    .name = "TrainJob", .api_version = "trainer.kubeflow.org/v1alpha1", .plural = "trainjobs"};

// Null unless train creates objects of that kind.
const Kind* find_kind(std::string_view name);
// Throws unless train creates objects of that kind.
const Kind& kind_of(const Value& object);

inline const std::string& name_of_object(const Value& object) { return object["metadata"]["name"].text(); }
inline const std::string& uid_of(const Value& object) { return object["metadata"]["uid"].text(); }
inline const std::string& label(const Value& object, std::string_view key) {
  return object["metadata"]["labels"][key].text();
}
inline const std::string& annotation(const Value& object, std::string_view key) {
  return object["metadata"]["annotations"][key].text();
}
// RFC 3339 in UTC and whole seconds, so two of them can be compared as text.
inline const std::string& creation_timestamp(const Value& object) {
  return object["metadata"]["creationTimestamp"].text();
}

// An entry of ownerReferences. The garbage collector deletes an object along with its owner.
Value reference_to_owner(const Value& owner);

// The condition of that type if its status is True, or else null.
const Value& true_condition(const Value& object, std::string_view type);
inline bool has_condition(const Value& object, std::string_view type) {
  return !true_condition(object, type).is_null();
}

}  // namespace train::k8s
