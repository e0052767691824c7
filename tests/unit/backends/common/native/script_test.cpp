#include "backends/common/native/script.hpp"

#include "backends/common/native/templates.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("in a word with variables, nothing else is expanded") {
  const auto [text, word] = GENERATE(table<std::string, std::string>({
      {"$A/${B}/c d", R"("$A/${B}/c d")"},
      {"$(id)`id`", R"("\$(id)\`id\`")"},
      {R"(${A:-$(id)}"\)", R"("\${A:-\$(id)}\"\\")"},
      {"$1 $$ ${", R"("\$1 \$\$ \${")"},
  }));
  CHECK(word_with_variables(text) == word);
}

TEST_CASE("a variable is replaced only under its whole name") {
  CHECK(replace_variable("$A ${A} $AB $A/x", "A", "v") == "v v $AB v/x");
}

TEST_CASE("double braces are a template only where no program would have them") {
  const auto [text, is_template] = GENERATE(table<std::string, bool>({
      {"image: {{ .Values.image }}", true},
      {"{% if gpu %}", true},
      {"command: a ${{inputs.x}}", false},
      {"print(f\"{{x}}\")", false},
      {"# {{ name }}", false},
      {R"({"a":{"b":1}})", false},
  }));
  CAPTURE(text);
  CHECK((refusal([&] { refuse_template(text, "f"); }) != "no error") == is_template);
}

}  // namespace train
