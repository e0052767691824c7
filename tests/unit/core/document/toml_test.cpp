#include "core/document/toml.hpp"

#include "core/document/json.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("TOML becomes a tree of text and booleans") {
  const auto tree = parse_toml("[a.b]\nlist = ['x', {on = false}]\ncount = 1\n", "f.toml");
  CHECK(to_json(tree) == R"({"a":{"b":{"count":null,"list":["x",{"on":false}]}}})");
}

TEST_CASE("a TOML error names the file and line") {
  CHECK(refusal([] { parse_toml("a = 1\na = 2\n", "f.toml"); }).starts_with("f.toml:2: not valid TOML"));
}

TEST_CASE("a huge TOML file is refused before it is parsed") {
  const std::string text(kMiB + 1, '[');
  CHECK(refusal([&] { parse_toml(text, "f.toml"); }) == "f.toml is larger than the limit of 1 MiB for a TOML file");
}

}  // namespace train
