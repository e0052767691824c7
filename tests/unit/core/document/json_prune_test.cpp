#include "core/document/json.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("pruning takes only maps and lists, whatever their strings hold") {
  const Strings keys{"a"};
  CHECK(prune_json(R"({"a":{"b":["}\"]","\\"]},"c":[{"a":[]}],"d":1})", keys) ==
        R"({"a":null,"c":[{"a":null}],"d":1})");
  for (const char* whole : {R"({"a":"{x"})", R"({"b":"\"a\":{}"})", R"({"aa":{}})", R"({"b":"\)", R"(")"}) {
    CHECK(prune_json(whole, keys) == whole);
  }
}

}  // namespace train
