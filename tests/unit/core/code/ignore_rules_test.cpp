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

}  // namespace train
