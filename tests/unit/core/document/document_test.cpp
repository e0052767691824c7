#include <random>

#include "core/base/unicode.hpp"
#include "core/document/document.hpp"
#include "core/document/json.hpp"
#include "core/document/yaml.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a scalar keeps its spelling") {
  CHECK(parse_document("a: 2.10", "f")["a"].text() == "2.10");
  CHECK(parse_document(R"({"a": 2.10})", "f")["a"].text() == "2.10");
}

TEST_CASE("pruning takes only maps and lists, whatever their strings hold") {
  const Strings keys{"a"};
  CHECK(prune_json(R"({"a":{"b":["}\"]","\\"]},"c":[{"a":[]}],"d":1})", keys) ==
        R"({"a":null,"c":[{"a":null}],"d":1})");
  const std::string whole = GENERATE(R"({"a":"{x"})", R"({"b":"\"a\":{}"})", R"({"aa":{}})", R"({"b":"\)", R"(")");
  CHECK(prune_json(whole, keys) == whole);
}

TEST_CASE("anchors and merge keys are expanded, and a map's own keys win") {
  const auto document = parse_yaml("base: &b {x: 1, y: 2}\nother:\n  y: 3\n  <<: *b\n", "f");
  CHECK(document["other"]["x"].integer() == 1);
  CHECK(document["other"]["y"].integer() == 3);
}

TEST_CASE("a document that is ambiguous or too large is refused with its place") {
  struct Row {
    std::string text, part;
  };
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 9; ++level) {
    bomb += "a" + std::to_string(level) + ": &a" + std::to_string(level) + " [" +
            join(Strings(10, "*a" + std::to_string(level - 1)), ", ") + "]\n";
  }
  const auto row = GENERATE_COPY(values<Row>({{"a: 1\nb: 2\na: 3\n", "f:3: duplicate key"},
                                              {R"({"a": 1, "a": 2})", "duplicate key"},
                                              {"a: [1\nb: 2", "f:"},
                                              {std::string(100, '[') + std::string(100, ']'), "64 levels"},
                                              {bomb, "100000 nodes"}}));
  const auto message = refusal([&] { parse_document(row.text, "f"); });
  CAPTURE(row.text, message);
  CHECK(contains(message, row.part));
}

TEST_CASE("any string survives YAML and JSON") {
  const Strings pieces{"yes", "No", "~",      "null",   "1e3",    "010",    "0x1F", "1_000", "12:30", ": ",
                       " #",  "- ", "\n",     "\r",     "\t",     " ",      "'",    "\"",    "\\",    "{",
                       "[",   "&a", "*a",     "!",      "|",      ">",      "%",    "@",     "`",     "---",
                       "<<",  "=",  "\u00e9", "\u0085", "\u2028", "\ufeff", "\x1b", "a"};
  std::mt19937 random(GENERATE(range(0U, 4U)));
  for (int round = 0; round < 500; ++round) {
    std::string text;
    for (auto count = random() % 5; count > 0; --count) text += pieces[random() % pieces.size()];
    const Value tree = Map{{"list", Strings{text}}, {text + "k", text}};
    CAPTURE(printable(text));
    REQUIRE(parse_yaml(to_yaml(tree), "f") == tree);
    REQUIRE(parse_json(to_json(tree)) == tree);
  }
}

TEST_CASE("text is read alike with a BOM, CRLF or as UTF-16") {
  using namespace std::string_literals;
  CHECK(decode_text("\xEF\xBB\xBFk\r\n") == "k\n");
  CHECK(decode_text("\xFF\xFEk\0\xE9\0\r\0\n\0"s) == "k\u00e9\n");
  CHECK(decode_text("\xFE\xFF\0k\0\n"s) == "k\n");
}

TEST_CASE("control characters and stray bytes are spelt out") {
  CHECK(printable("a\x1b[2J\xff\u009b\u00e9") == "a\\x1b[2J\\xff\\u009b\u00e9");
}

TEST_CASE("a patch merges maps by key and lists by name") {
  auto base = parse_yaml("{a: {b: 1, c: 2}, named: [{name: x, v: 1}], plain: [1]}", "f");
  merge_into(base, parse_yaml("{a: {b: null}, named: [{name: x, w: 2}, {name: y}], plain: [2]}", "f"));
  CHECK(to_json(base) == R"({"a":{"c":2},"named":[{"name":"x","v":1,"w":2},{"name":"y"}],"plain":[2]})");
}

}  // namespace train
