#include "core/document/document.hpp"
#include "core/document/json.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("JSON keeps the spelling of numbers, except octal") {
  CHECK(to_json(parse_document("[0644, 2.10, 1e3, -5, 18446744073709551615, 99999999999999999999]", "f")) ==
        "[420,2.10,1e3,-5,18446744073709551615,99999999999999999999]");
}

TEST_CASE("JSON escapes what a terminal would obey, and no other character") {
  CHECK(to_json("\x1b\n\x7f\u009b\u2028\ufeff\u00e9") == "\"\\u001b\\n\\u007f\\u009b\\u2028\\ufeff\u00e9\"");
  CHECK(to_json(Map{{"\u202e\u202c", "\xff"}}) == "{\"\\u202e\\u202c\":\"\ufffd\"}");
}

TEST_CASE("indented JSON keeps the order of keys") {
  CHECK(to_pretty_json(parse_document("{z: [0.50, {}], a: [], m: ~}", "f")) == R"({
  "z": [
    0.50,
    {}
  ],
  "a": [],
  "m": null
}
)");
}

}  // namespace train
