#include "core/code/ignore_rules.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("ignore rules follow git") {
  struct Row {
    std::string rules, path;
    bool folder;
    std::optional<bool> verdict;
  };
  const auto row = GENERATE(values<Row>({{"*.pyc", "/p/a/b.pyc", false, true},
                                         {"/data", "/p/a/data", true, std::nullopt},
                                         {"/data", "/p/data", true, true},
                                         {"logs/", "/p/logs", false, std::nullopt},
                                         {"a/**/z", "/p/a/z", false, true},
                                         {"a/**/z", "/p/a/b/c/z", false, true},
                                         {"a/*.txt", "/p/a/b/c.txt", false, std::nullopt},
                                         {"*.log\n!keep.log", "/p/keep.log", false, false},
                                         {"# note\n\\#x", "/p/#x", false, true},
                                         {"x  ", "/p/x", false, true},
                                         {"x", "/other/x", false, std::nullopt}}));
  CAPTURE(row.rules, row.path);
  IgnoreRules rules;
  rules.add("/p", row.rules);
  CHECK(rules.is_ignored(row.path, row.folder) == row.verdict);
}

TEST_CASE("a folder is searched only if a rule can match inside it") {
  IgnoreRules rules;
  rules.add("/p", "/a/b/*.py\n/c/**\n!/d/e");
  for (const char* folder : {"/p/a", "/p/a/b", "/p/c", "/p/c/x/y"}) CHECK(rules.may_match_inside(folder));
  for (const char* folder : {"/p/a/b/x.py", "/p/a/x", "/p/d", "/q/a"}) CHECK_FALSE(rules.may_match_inside(folder));
}

TEST_CASE("the limits on ignore rules count all files together") {
  std::string many;
  for (int rule = 0; rule < 125'000; ++rule) many += "x\n";
  IgnoreRules rules;
  rules.add("/p", many);
  rules.add("/p/a", many);
  CHECK(contains(refusal([&] { rules.add("/p/b", "y"); }), "more than the limit of 250000 rules"));

  const std::string comment(std::size_t{9} * 1024 * 1024, '#');
  IgnoreRules large;
  large.add("/p", comment);
  CHECK(contains(refusal([&] { large.add("/p/a", comment); }), "more than the limit of 16 MiB"));
}

}  // namespace train
