#include "cli/output/format.hpp"
#include "cli/output/table.hpp"
#include "core/document/document.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("formats pick fields") {
  const auto jobs = parse_document("[{name: 'a,b', replicas: [{exitCode: 0}, {exitCode: 7}]}]", "f");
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

TEST_CASE("a column may have a transform and a label") {
  const auto job = parse_document("{name: p/1/jobs/7, createTime: '2026-02-01T10:20:30Z'}", "f");
  const auto print = [&](const std::string& format) {
    return Format(format, {"name", "createTime", "endTime"}).print(job, {});
  };
  const StringMap printed{
      {"value(name.basename())", "7\n"},
      {"value[separator=','](name.segment(1), name.segment(-2), name.segment(9))", "1,jobs,\n"},
      {"value(create_time.date(),endTime.date())", "2026-02-01T10:20:30\t\n"},
      {"value(createTime.date('%d, %H:%M', tz=UTC))", "01, 10:20\n"},
      {"table(name.basename():label=ID)", "ID\n7\n"},
  };
  for (const auto& [format, text] : printed) CHECK(print(format) == text);

  CHECK(refusal([&] { print("value(name.size())"); }).starts_with("--format: the transform size() is not supported"));
  CHECK(refusal([&] { print("table(name:sort=1)"); }).starts_with("--format: ':sort=1' is not supported"));
  CHECK(refusal([&] { print("table[box](name)"); }).starts_with("--format: [box] is not supported"));
}

TEST_CASE("gcloud's style sorts keys, leaves out what is missing, and makes each item a document") {
  const auto jobs = parse_document("[{state: A, name: a}, {name: b}]", "f");
  CHECK(Format("yaml(state,name)", Strings{"name", "state"}, Format::Style::gcloud).print(jobs, {}) ==
        "---\nname: a\nstate: A\n---\nname: b\n");
}

TEST_CASE("csv keeps a spreadsheet from running text, and leaves numbers alone") {
  const auto print = [](const char* format, const std::string& name) {
    return Format(format, Strings{"name"}).print(Map{{"name", name}}, {"name"});
  };
  const StringMap cell_of_text{
      {"=1+1", "'=1+1"},     {"+A1", "'+A1"},      {"-1+1", "'-1+1"},       {"@SUM(1)", "'@SUM(1)"},
      {"  =1", "'  =1"},     {"\t=1", "'\\x09=1"}, {"\r=1", "'\\x0d=1"},    {"-e5", "'-e5"},
      {"-1.2.3", "'-1.2.3"}, {"-1e", "'-1e"},      {"\uff1d1", "'\uff1d1"}, {R"(=F("a",1))", R"x("'=F(""a"",1)")x"},
  };
  for (const auto& [text, cell] : cell_of_text) CHECK(print("csv[no-heading](name)", text) == cell + "\n");
  for (const std::string text : {"-7", "+7", "-0.25", "-.5", "-1.", "-1.5e-3", "+2E+10", "a=b", "a-1", ""}) {
    CHECK(print("csv[no-heading](name)", text) == text + "\n");
  }

  CHECK(print("csv(name:label='=1,2')", "a") == "\"'=1,2\"\na\n");
  CHECK(print("value(name)", "=1+1") == "=1+1\n");
  CHECK(print("table", "=1+1") == "NAME\n=1+1\n");
}

}  // namespace train::cli
