#include "core/document/value.hpp"

#include "core/document/document.hpp"
#include "core/document/json.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a patch merges maps by key and lists by name") {
  auto base = parse_document("{a: {b: 1, c: 2}, named: [{name: x, v: 1}], plain: [1]}", "f");
  merge_into(base, parse_document("{a: {b: null}, named: [{name: x, w: 2}, {name: y}], plain: [2]}", "f"));
  CHECK(to_json(base) == R"({"a":{"c":2},"named":[{"name":"x","v":1,"w":2},{"name":"y"}],"plain":[2]})");
}

TEST_CASE("set_if leaves out what is empty or false, but not zero") {
  Value map;
  for (const auto& [key, value] : Map{{"a", ""}, {"b", List()}, {"c", false}, {"d", 0}})
    map.set_unless_empty(key, value);
  CHECK(to_json(map) == R"({"d":0})");
}

}  // namespace train
