#include "core/document/document.hpp"
#include "core/document/json.hpp"
#include "unit/support/testing.hpp"

namespace train {

// The expected bytes are those of version 0.1.0. If they change, running jobs no longer match their own commands.
TEST_CASE("canonical JSON has the bytes that job digests were made from") {
  const auto tree =
      parse_document("{z: [0644, 2.10, 1E3, -0, 99999999999999999999], a: [On, no, ~, '1', [], {}]}", "f");
  CHECK(to_canonical_json(tree) == R"({"z":[420,2.10,1E3,-0,99999999999999999999],"a":[true,false,null,"1",[],{}]})");

  const StringMap strings{{"\"\\/", R"("\"\\/")"},
                          {"\n\t\r\b\f\x1b\x7f", R"("\n\t\u000d\u0008\u000c\u001b\u007f")"},
                          {"\u0085\u2028\u2029\ufeff\uffff", R"("\u0085\u2028\u2029\ufeff\uffff")"},
                          {"\u202e\u202c\u2066\u2069", R"("\u202e\u202c\u2066\u2069")"},
                          {"\u00e9\U0001F600\ufffd", "\"\u00e9\U0001F600\ufffd\""},
                          {"\xE2\x82", R"("\ufffd\ufffd")"}};
  for (const auto& [text, json] : strings) CHECK(to_canonical_json(text) == json);
}

}  // namespace train
