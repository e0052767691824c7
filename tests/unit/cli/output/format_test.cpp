#include "cli/output/format.hpp"
#include "cli/output/table.hpp"
#include "core/document/yaml.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("formats pick fields") {
  const auto jobs = parse_yaml("[{name: 'a,b', replicas: [{exitCode: 0}, {exitCode: 7}]}]", "f");
  const auto print = [&](const char* format) {
    return Format(format, Strings{"name", "replicas"}).print(jobs, {"name"});
  };
  CHECK(print("value(name,replicas.exitCode,replicas[1].exitCode)") == "a,b\t0;7\t7\n");
  CHECK(print("csv(name)") == "name\n\"a,b\"\n");
  CHECK(print("csv[no-heading](name)") == "\"a,b\"\n");
  CHECK(print("table") == "NAME\na,b\n");
  CHECK(print("json(name)") == "[\n  {\n    \"name\": \"a,b\"\n  }\n]\n");
  CHECK(refusal([&] { print("value"); }).starts_with("--format: name the fields"));
}

TEST_CASE("columns line up, also after wide characters") {
  CHECK(make_table({Strings{"\u8a13\u7df4", "x"}, Strings{"abc", "y\n"}}) == "\u8a13\u7df4  x\nabc   y\\x0a\n");
}

}  // namespace train::cli
