#include "core/document/document.hpp"

#include "core/document/json.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

// An ASCII file as it is, with a byte order mark, with CRLF, with CR, and as PowerShell saves it.
Strings saved_forms(const std::string& text) {
  const auto crlf = replace_all(text, "\n", "\r\n");
  std::string utf16 = "\xFF\xFE";
  for (const char c : crlf) utf16.append({c, '\0'});
  return {text, "\xEF\xBB\xBF" + text, crlf, replace_all(text, "\n", "\r"), utf16};
}

}  // namespace

TEST_CASE("a scalar keeps its spelling") {
  CHECK(parse_document("a: 2.10", "f")["a"].text() == "2.10");
  CHECK(parse_document(R"({"a": 2.10})", "f")["a"].text() == "2.10");
}

TEST_CASE("a document reads the same however it was saved") {
  const Sandbox sandbox;
  const StringMap rows{{"# note\na: |\n  x\n  y\nb: 1\n", R"({"a":"x\ny\n","b":1})"},
                       {"{\n\t\"a\": \"\\ud83d\\ude00\"\n}\n", "{\"a\":\"\U0001F600\"}"}};
  for (const auto& [text, json] : rows) {
    for (const auto& bytes : saved_forms(text)) CHECK(to_json(read_document(sandbox.write("f", bytes))) == json);
  }
}

TEST_CASE("an error has the same line and hint however the file was saved") {
  const Sandbox sandbox;
  const StringMap rows{
      {"a: 1\nb: 2\na: 3\n", "f:3: duplicate key 'a', first on line 1 | keep one of the two"},
      {"{\n\"a\": 1,\n\"a\": 2}\n", "f:3: duplicate key 'a', first on line 2 | keep one of the two"},
      {"```yaml\na: 1\n```\n",
       "f:1: not valid YAML or JSON: unknown token | remove the ``` lines that were copied from a web page"}};
  for (const auto& [text, message] : rows) {
    for (const auto& bytes : saved_forms(text)) {
      sandbox.write("f", bytes);
      CHECK(refusal([] { read_document("f"); }) == message);
    }
  }
}

TEST_CASE("a file that is not text, or is too large, is named") {
  const Sandbox sandbox;
  sandbox.write("latin1.yaml", "a: 1\nb: caf\xE9\n");
  sandbox.write("big", std::string(4 * kMiB + 1, '#'));
  CHECK(refusal([] { read_document("latin1.yaml"); }) ==
        "latin1.yaml: line 2 is not UTF-8 text | save the file as UTF-8");
  CHECK(refusal([] { read_text_file("big"); }) == "big is larger than the limit of 4 MiB");
}

}  // namespace train
