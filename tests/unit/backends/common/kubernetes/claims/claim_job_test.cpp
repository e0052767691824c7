#include "backends/common/kubernetes/claims/claim_job.hpp"

#include "unit/support/testing.hpp"

namespace train::k8s {
namespace {

Value claim_with_mode(const char* mode) {
  return Map{{"metadata", Map{{"name", "data"}}}, {"spec", Map{{"accessModes", Strings{mode}}}}};
}

Value claim_user(const char* node, const char* phase, Value security = Map()) {
  return Map{{"spec", Map{{"nodeName", node}, {"securityContext", std::move(security)}}},
             {"status", Map{{"phase", phase}}}};
}

Value claim_pod_for(const ClaimJobInputs& inputs) { return render_claim_job(inputs, {})["spec"]["template"]["spec"]; }

}  // namespace

TEST_CASE("a claim's pod goes to the node that really has a ReadWriteOnce volume") {
  const List users{claim_user("ended", "Succeeded"), claim_user("waiting", "Pending"), claim_user("has-it", "Running")};
  CHECK(claim_pod_for({.pvc = claim_with_mode("ReadWriteOnce"), .users = users})["nodeName"].text() == "has-it");
  CHECK_FALSE(claim_pod_for({.pvc = claim_with_mode("ReadWriteMany"), .users = users}).has("nodeName"));
}

TEST_CASE("a claim's pod mounts the volume read-only unless it writes") {
  for (const bool writes : {false, true}) {
    const auto pod = claim_pod_for({.pvc = claim_with_mode("ReadWriteOnce"), .writes = writes});
    CHECK(pod["containers"].first()["volumeMounts"].find("name", "volume")["readOnly"].is_true() == !writes);
  }
}

TEST_CASE("a restricted claim's pod runs as the user that wrote the files, and does not re-own them") {
  const List users(1, claim_user("n", "Succeeded", Map{{"runAsUser", 501}, {"fsGroup", 7}}));
  const auto pod = claim_pod_for({.pvc = claim_with_mode("ReadWriteOnce"), .users = users, .is_restricted = true});
  CHECK(pod["securityContext"]["runAsUser"].integer() == 501);
  CHECK(pod["securityContext"]["supplementalGroups"].texts() == Strings{"7"});
  CHECK_FALSE(pod["securityContext"].has("fsGroup"));
}

}  // namespace train::k8s
