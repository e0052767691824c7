#include <random>

#include "core/base/unicode.hpp"
#include "core/document/document.hpp"
#include "core/document/json.hpp"
#include "core/document/yaml.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("YAML is laid out as kubectl's is, with quotes only where they are needed") {
  const Value tree = Map{{"args", Strings{"--lr=0.1", "yes", "1e3", "a b", "\x7f\u2028"}},
                         {"pods", List{Map{{"script", "a\n\nb\n"}, {"env", Map()}}}}};
  CHECK(to_yaml(tree) == R"(args:
- --lr=0.1
- "yes"
- "1e3"
- "a b"
- "\u007f\u2028"
pods:
- script: |
    a

    b
  env: {}
)");
}

TEST_CASE("any string survives YAML and JSON") {
  const Strings pieces{"yes", "No", "~",      "null",   "1e3",    "010",    "0x1F", "1_000", "12:30", ": ",
                       " #",  "- ", "\n",     "\r",     "\t",     " ",      "'",    "\"",    "\\",    "{",
                       "[",   "&a", "*a",     "!",      "|",      ">",      "%",    "@",     "`",     "---",
                       "<<",  "=",  "\u00e9", "\u0085", "\u2028", "\ufeff", "\x1b", "a"};
  std::mt19937 random(0);
  for (int round = 0; round < 2000; ++round) {
    std::string text;
    for (auto count = random() % 5; count > 0; --count) text += pieces[random() % pieces.size()];
    const Value tree = Map{{"list", Strings{text}}, {text + "k", text}};
    CAPTURE(printable(text));
    REQUIRE(parse_document(to_yaml(tree), "f") == tree);
    REQUIRE(parse_json(to_json(tree)) == tree);
  }
}

}  // namespace train
