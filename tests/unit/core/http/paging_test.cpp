#include "core/http/paging.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a listing is stopped when its pages repeat or are too many") {
  const std::vector<std::pair<Strings, std::string>> rows{
      {{"a", "b", "c", ""}, "no error"},
      {{"a", "b", "a"}, "the listing of jobs does not end: its pages repeat"},
      {{"a", "b", "c", "d"}, "the listing of jobs does not end: it has more than the limit of 3 pages"},
  };
  for (const auto& row : rows) {
    PageGuard pages("jobs", 3);
    const auto follow_tokens = [&] {
      for (const auto& token : row.first) pages.next(token);
    };
    CHECK(refusal(follow_tokens) == row.second);
  }
}

TEST_CASE("a page's token is handed back") { CHECK(PageGuard("jobs").next("page-2") == "page-2"); }

}  // namespace train
