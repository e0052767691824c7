#include "core/backend/setting.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a backend setting keeps its last value, or all distinct ones if it repeats") {
  const Setting single{.name = "single"};
  const Setting repeating{.name = "repeating", .repeats = true};
  SettingValues values;
  for (const auto* value : {"a", "b", "a"}) {
    values.put(single, value);
    values.put(repeating, value);
  }

  CHECK(values.all(single) == Strings{"a"});
  CHECK(values.all(repeating) == Strings{"a", "b"});
}

TEST_CASE("a required backend setting that is missing is named by its flag") {
  const SettingValues values;

  CHECK(values.require(kRegion, "default") == "default");
  CHECK(refusal([&] { return values.require(kRegion); }) ==
        "this backend needs --region REGION | give it as a flag or in a target: The cloud region");
}

}  // namespace train
