#include "unit/backends/common/kubernetes/render/manifests.hpp"

namespace train {

TEST_CASE("a name that Kubernetes would reject is refused before anything is sent") {
  check_messages("kubernetes", kPlainJob,
                 {
                     {"", {{"namespace", "my.team"}}, "--namespace: 'my.team' is not a Kubernetes name"},
                     {"", {{"k8s-service-account", "Me"}}, "--k8s-service-account: 'Me' is not a Kubernetes name"},
                     {"", {{"image-pull-secret", "-a"}}, "--image-pull-secret: '-a' is not a Kubernetes name"},
                     {"queue: a_b", {}, "--queue: 'a_b' is not a Kubernetes name"},
                     {"labels: {team: x-}", {}, "Kubernetes refuses the label 'team=x-'"},
                 });
}

}  // namespace train
