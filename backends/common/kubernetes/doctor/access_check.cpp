#include "backends/common/kubernetes/doctor/access_check.hpp"

#include <fmt/format.h>

#include <vector>

namespace train::k8s {
namespace {

constexpr Kind kAccessReview{.name = "SelfSubjectAccessReview",
                             .api_version = "authorization.k8s.io/v1",
                             .plural = "selfsubjectaccessreviews",
                             .namespaced = false};

// Like one rule of a Role.
struct AccessRule {
  Kind kind;
  Strings verbs;
  std::string subresource;
};

// "batch" of "batch/v1". The core group, as in "v1", has no name.
std::string api_group_of(const Kind& kind) {
  const auto group_and_version = split_once(kind.api_version, "/");
  return group_and_version ? group_and_version->first : "";
}

// Each as "create jobs" or "get pods/log".
Strings missing_permissions(Api& api, const std::vector<AccessRule>& rules) {
  Strings missing;
  for (const auto& rule : rules) {
    std::string resource(rule.kind.plural);
    if (!rule.subresource.empty()) resource += "/" + rule.subresource;
    for (const auto& verb : rule.verbs) {
      if (!can_i(api, verb, rule.kind, rule.subresource)) missing.push_back(fmt::format("{} {}", verb, resource));
    }
  }
  return missing;
}

std::vector<AccessRule> required_rules(const Kind* job_kind) {
  std::vector<AccessRule> rules;
  if (job_kind) rules.push_back({*job_kind, {"create", "get", "list", "watch", "patch", "delete"}});
  rules.push_back({kPod, {"list", "watch"}});
  rules.push_back({.kind = kPod, .verbs = {"get"}, .subresource = "log"});
  rules.push_back({kConfigMap, {"create", "get", "delete"}});
  rules.push_back({kService, {"create", "get", "delete"}});
  return rules;
}

std::vector<AccessRule> optional_rules() { return {{kSecret, {"create", "get", "delete"}}, {kEvent, {"list"}}}; }

std::vector<AccessRule> rules_for_running_jobs() {
  return {{kPod, {"patch"}},
          {.kind = kPod, .verbs = {"get", "create"}, .subresource = "exec"},
          {.kind = kPod, .verbs = {"get", "create"}, .subresource = "portforward"}};
}

}  // namespace

bool can_i(Api& api, const std::string& verb, const Kind& kind, const std::string& subresource) {
  const Value attributes = Map{{"namespace", api.access().name_space},
                               {"verb", verb},
                               {"group", api_group_of(kind)},
                               {"resource", kind.plural},
                               {"subresource", subresource}};
  const Value review = Map{{"apiVersion", kAccessReview.api_version},
                           {"kind", kAccessReview.name},
                           {"spec", Map{{"resourceAttributes", attributes}}}};
  const auto answer = api.create(kAccessReview, review);
  return answer && (*answer)["status"]["allowed"].is_true();
}

void check_login(Api& api, CheckReport& report) {
  // The answer does not matter. This is a request that needs a login, and that every user may send.
  can_i(api, "list", kPod);
  report.pass("login", fmt::format("{}, context {}", api.access().server, api.access().context));
}

void check_permissions(Api& api, const Kind* job_kind, CheckReport& report) {
  const auto required = missing_permissions(api, required_rules(job_kind));
  const auto optional = missing_permissions(api, optional_rules());
  const auto fix =
      fmt::format("ask for a Role that grants them in {}; the manual's page on CI has one", api.access().name_space);

  // Scripts find a check by its subject, so this one keeps its released name.
  if (required.empty()) {
    report.pass("rights", "you have all the permissions that a job needs");
  } else {
    report.fail("rights", "you may not " + join(required, ", "), fix);
  }
  if (!optional.empty()) {
    report.warn("rights", "you may not " + join(optional, ", ") + ", which --secret and diagnoses use", fix);
  }
  if (const auto missing = missing_permissions(api, rules_for_running_jobs()); !missing.empty()) {
    const auto* uses = "which exec, top, port-forward and pvc:// use, and cancel to keep logs";
    report.warn("rights", fmt::format("you may not {}, {}", join(missing, ", "), uses), fix);
  }
}

}  // namespace train::k8s
