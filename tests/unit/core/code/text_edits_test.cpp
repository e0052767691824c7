#include "core/code/text_edits.hpp"

#include "unit/support/testing.hpp"

namespace train {
namespace {

TEST_CASE("the edits between two texts turn one into the other") {
  const auto [from, to] = GENERATE(table<std::string, std::string>({{"", ""},
                                                                    {"a: /mnt/x\nb: 1\n", "a: gs://b/x\nb: 1\n"},
                                                                    {"a: '/my data/x'", "a: 'gs://b/x'"},
                                                                    {"one\nline", "two\nmore\nlines"},
                                                                    {"é", "è"},
                                                                    {"", "new"}}));
  CHECK(apply_edits(from, find_edits(from, to)) == to);
}

TEST_CASE("edits leave out the text between two paths") {
  const auto edits =
      find_edits(R"({"a":"/m/x","key":"private","b":"/m/y"})", R"({"a":"gs://b/x","key":"private","b":"gs://b/y"})");
  CHECK(edits == std::vector<TextEdit>{{6, 2, "gs://b"}, {33, 2, "gs://b"}});
}

TEST_CASE("edits that overlap or reach beyond the text are refused") {
  CHECK_FALSE(apply_edits("abc", {{4, 0, "x"}}));
  CHECK_FALSE(apply_edits("abc", {{1, std::string::npos, "x"}}));
  CHECK_FALSE(apply_edits("abc", {{0, 2, "x"}, {1, 1, "y"}}));
}

}  // namespace
}  // namespace train
