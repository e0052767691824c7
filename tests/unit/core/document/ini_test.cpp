#include "core/document/ini.hpp"

#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("one section of an INI file is read") {
  struct Row {
    std::string text;
    StringMap settings;
  };
  const std::string token = std::string(5000, 't') + "==";
  const std::vector<Row> rows{
      {"a = 0\n[other]\na = 1\n[ p ]\n# a = 2\n; a = 3\nA=4\n\nb = x ; y #z", {{"a", "4"}, {"b", "x ; y #z"}}},
      {"\xEF\xBB\xBF[p]\r\nurl = https://h/?a=b\r\n", {{"url", "https://h/?a=b"}}},
      {"[p]\ntoken = " + token + "\nb = 1\n", {{"token", token}, {"b", "1"}}},
      {"[p]\ns3 =\n  endpoint_url = http://s3\n  region = x\nregion = y\n", {{"s3", ""}, {"region", "y"}}},
      {"[p]\n  a = 1\n  b =\n  c = 3\n", {{"a", "1"}, {"b", ""}, {"c", "3"}}},
      {"[p]\nnot a setting\na = 1\n", {{"a", "1"}}},
      {"[other]\na = 1\n", {}}};

  const Sandbox sandbox;
  for (const auto& row : rows) CHECK(read_ini_section(sandbox.write("config", row.text), "p") == row.settings);
  CHECK(read_ini_section("missing", "p").empty());
}

TEST_CASE("long section names that differ only at the end are told apart") {
  const Sandbox sandbox;
  const auto stem = "profile " + std::string(60, 'x');
  sandbox.write("config", "[" + stem + "-prod]\nkey = 1\n[" + stem + "-dev]\nkey = 2\n");
  CHECK(lookup(read_ini_section("config", stem + "-dev"), "key") == "2");
}

}  // namespace train
