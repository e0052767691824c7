#include "core/document/document.hpp"
#include "core/document/json.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("anchors and merge keys are expanded, and a map's own keys win") {
  const auto document = parse_document("base: &b {x: 1, y: 2}\nother:\n  y: 3\n  <<: *b\n", "f");
  CHECK(to_json(document["other"]) == R"({"y":3,"x":1})");
}

TEST_CASE("only unquoted scalars are numbers and booleans") {
  CHECK(to_json(parse_document(R"([1, '1', yes, "yes", ~, 1.2.3, 09, "\_"])", "f")) ==
        "[1,\"1\",true,\"yes\",null,\"1.2.3\",\"09\",\"\u00a0\"]");
}

TEST_CASE("YAML that is malformed, ambiguous or too large is refused with its line") {
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 9; ++level) {
    const auto name = "a" + std::to_string(level);
    const Strings aliases(10, "*a" + std::to_string(level - 1));
    bomb += name + ": &" + name + " [" + join(aliases, ", ") + "]\n";
  }
  const StringMap rows{
      {"a: [1\nb: 2", "f:2: not valid YAML or JSON: end of sequence flow not found"},
      {"a: 1\n---\nb: 2\n", "f:3: a second YAML document starts here | keep one per file"},
      {"a: !env HOME", "f:1: unknown tag: YAML reads a value that starts with ! as one | quote the value"},
      {"a: &a\n  b: *a\n", "f:2: an alias refers to the node that holds it"},
      {"<<: 1", "f:1: only maps can be merged with <<"},
      {"a: " + std::string(100, '[') + std::string(100, ']'), "f:1: nesting is deeper than the limit of 64 levels"},
      {bomb, "f:5: more than the limit of 100000 nodes, with aliases expanded"}};
  for (const auto& row : rows) CHECK(refusal([&] { parse_document(row.first, "f"); }) == row.second);
}

}  // namespace train
