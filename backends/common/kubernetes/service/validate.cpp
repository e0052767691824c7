#include "backends/common/kubernetes/service/validate.hpp"

#include <fmt/format.h>

#include "backends/common/kubernetes/render/transfers.hpp"
#include "backends/common/kubernetes/service/success_policy.hpp"

namespace train::k8s {
namespace {

void validate_object(Api& api, const Value& object) {
  const auto accepted = create_with_success_policy(api, object, /*dry_run=*/true);
  if (accepted) return;
  api.context().reporter.warn(fmt::format("the {} {} exists already", object["kind"].text(), name_of_object(object)));
}

void validate_secret(Api& api, const Value& secret) {
  try {
    validate_object(api, secret);
  } catch (const ApiError& error) {
    if (annotation(secret, kOptionalAnnotation) != "true" || error.kind() != ErrorKind::rejected) throw;
    api.context().reporter.note(fmt::format("logs would not be kept: {}", error.what()));
  }
}

// Finds every pod template in a job's spec, at any depth.
void collect_pod_templates(const Value& value, List& templates) {
  if (value["spec"]["containers"].first().has("image")) templates.push_back(value);
  for (const auto& item : value.items()) collect_pod_templates(item, templates);
  for (const auto& [key, member] : value.members()) collect_pod_templates(member, templates);
}

// Quotas, pod security and most mistakes show only on the pods, which a controller creates later.
void validate_pods(Api& api, const Value& job) {
  List templates;
  collect_pod_templates(job["spec"], templates);

  for (auto& pod : templates) {
    pod.set("apiVersion", kPod.api_version);
    pod.set("kind", kPod.name);
    pod.slot("metadata").set("name", name_of_object(job) + "-check");
    try {
      api.create(kPod, pod, /*dry_run=*/true);
    } catch (const ApiError& error) {
      // A quota refuses with 403 too, so only the message tells a missing permission.
      if (!contains(error.what(), R"(cannot create resource "pods")")) throw;
      api.context().reporter.warn("the pods were not checked: that requires permission to create pods");
      return;
    }
  }
}

}  // namespace

void validate_plan(Api& api, const Plan& plan) {
  validate_object(api, plan.body);
  for (const auto& object : plan.owned) validate_object(api, object);
  for (const auto& secret : plan.secrets) validate_secret(api, secret);
  validate_pods(api, plan.body);
}

}  // namespace train::k8s
