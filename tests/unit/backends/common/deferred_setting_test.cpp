#include "backends/common/deferred_setting.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a deferred setting gives its value, or raises its error with the hint on every use") {
  CHECK(defer_error([] { return 7; }).get() == 7);

  const auto invalid = defer_error([]() -> int { throw usage_error("not a number", "give digits"); });
  const auto use = [&] { return invalid.get(); };
  CHECK(refusal(use) == "not a number | give digits");
  CHECK(refusal(use) == "not a number | give digits");
}

}  // namespace train
