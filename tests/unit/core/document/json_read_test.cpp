#include "core/document/json.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("text that is not JSON gives nothing") {
  for (const char* text : {"", "<html>", "{\"a\": 1", "[1] 2"}) CHECK_FALSE(parse_json(text).has_value());
}

TEST_CASE("JSON past a limit is refused") {
  CHECK(refusal([] { parse_json(std::string(65, '[')); }) == "reply:1: nesting is deeper than the limit of 64 levels");
  CHECK(contains(refusal([] { parse_json("[1,\n2, 3]", "f", 3); }), "f:2: more than the limit of 3 nodes"));
}

}  // namespace train
