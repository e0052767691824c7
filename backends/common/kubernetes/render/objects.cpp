#include "backends/common/kubernetes/render/objects.hpp"

#include "backends/common/kubernetes/labels.hpp"
#include "core/spec/names.hpp"
#include "core/spec/replicas.hpp"

namespace train::k8s {

StringMap job_labels(const JobSpec& spec) {
  auto labels = spec.labels;
  labels.insert({{kManagedByLabel, "train"}, {kJobLabel, dns_name(spec.name)}});
  return labels;
}

Value new_object(const Kind& kind, const std::string& name, const JobSpec& spec, const Settings& settings) {
  Value metadata = Map{{"name", name}};
  metadata.set_unless_empty("namespace", settings.cluster.name_space);
  metadata.set("labels", job_labels(spec));
  return Map{{"apiVersion", kind.api_version}, {"kind", kind.name}, {"metadata", metadata}};
}

Value headless_service(const JobSpec& spec, const Settings& settings) {
  const auto name = dns_name(spec.name);
  auto service = new_object(kService, name, spec, settings);
  // Replicas look each other up while they are still starting, so a name must resolve before its pod is ready.
  service.set("spec",
              Map{{"clusterIP", "None"}, {"publishNotReadyAddresses", true}, {"selector", Map{{kJobLabel, name}}}});
  return service;
}

std::string kind_and_name(const Value& object) { return object["kind"].text() + "/" + name_of_object(object); }

Value job_object(const Kind& kind, const Job& job, const Settings& settings, const Strings& owned,
                 const StringMap& extra_annotations) {
  Strings secret_variables;
  for (const auto& [name, value] : job.secret_values) secret_variables.push_back(name);

  Value annotations = extra_annotations;
  annotations.set(kFormatAnnotation, kFormatVersion);
  annotations.set(kNameAnnotation, job.spec.name);
  annotations.set(kDigestAnnotation, job.identity.digest);
  annotations.set(kPartsAnnotation, job.identity.parts);
  annotations.set(kRolesAnnotation, role_layout(job.spec));
  annotations.set_unless_empty(kObjectsAnnotation, join(owned, ","));
  annotations.set_unless_empty(kSecretNames, join(secret_variables, ","));

  auto object = new_object(kind, dns_name(job.spec.name), job.spec, settings);
  object.slot("metadata").slot("labels").set_unless_empty(kQueueLabel, job.spec.queue);
  object.slot("metadata").set("annotations", std::move(annotations));
  return object;
}

std::size_t add_secret(Plan& plan, Value secret) {
  plan.secret_names.push_back("the Secret " + name_of_object(secret));
  plan.secrets.push_back(std::move(secret));
  return plan.secrets.size() - 1;
}

void reserve_secret_key(Plan& plan, std::size_t secret_index, const std::string& key, SecretLookup lookup) {
  PlanPath path{.section = PlanPath::Section::secrets, .object = secret_index, .keys = {"stringData", key}};
  reserve_secret(plan, std::move(path), std::move(lookup));
}

}  // namespace train::k8s
