#include "backends/common/kubernetes/status/events.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("of events within one second, the last that the server lists is the newest") {
  const auto event = [](const char* reason, const char* time) -> Value {
    return Map{{"reason", reason}, {"lastTimestamp", time}};
  };
  const List listed{event("BackOff", "2026-01-01T00:00:09Z"), event("Pulling", "2026-01-01T00:00:01Z"),
                    event("Pulled", "2026-01-01T00:00:01Z")};

  Strings reasons;
  for (const auto& each : k8s::newest_first(listed)) reasons.push_back(each["reason"].text());
  CHECK(reasons == Strings{"BackOff", "Pulled", "Pulling"});
}

}  // namespace train
