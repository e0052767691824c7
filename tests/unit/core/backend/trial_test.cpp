#include "core/backend/trial.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a trial that was stopped early says so, unless it has failed") {
  CHECK(Trial{.state = State::succeeded, .result = Report(), .stopped_early = true}.note() == "stopped early");
  CHECK(Trial{.state = State::failed, .stopped_early = true, .reason = "its loss was nan"}.note() ==
        "its loss was nan");
}

}  // namespace train
