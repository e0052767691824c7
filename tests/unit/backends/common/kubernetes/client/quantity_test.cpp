#include "backends/common/kubernetes/client/quantity.hpp"

#include "unit/support/testing.hpp"

namespace train::k8s {
namespace {

TEST_CASE("a Kubernetes quantity is read by its resource, and an unknown form counts as zero") {
  CHECK(amount_of("cpu", "1.5") == 1500);
  CHECK(amount_of("requests.cpu", "100m") == 100);
  CHECK(amount_of("memory", "2Ki") == 2048);
  CHECK(amount_of("nvidia.com/gpu", "4") == 4);
  CHECK(amount_of("memory", "") == 0);
}

}  // namespace
}  // namespace train::k8s
