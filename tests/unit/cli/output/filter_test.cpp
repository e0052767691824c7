#include "cli/output/filter.hpp"
#include "core/document/document.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("filters match as gcloud's do") {
  const auto job =
      parse_document("{name: od_01, state: RUNNING, labels: {team: vision}, createTime: '2026-02-01T00:00:00Z'}", "f");
  const auto matches = [&](const char* text) {
    return parse_filter(text, {"name", "state", "labels", "createTime"})(job);
  };
  for (const auto* text :
       {"state=running", "name:od labels.team=vision", "state=FAILED OR name~^od_[0-9]+$", "NOT (state=FAILED)",
        "-labels.owner:*", "createTime>2026-01-15", "state != 'FAILED' AND name:od*", "state=JOB_STATE_RUNNING"}) {
    CAPTURE(text);
    CHECK(matches(text));
  }
  for (const auto* text : {"state=RUN", "name:od state=FAILED", "createTime<2026-01-15", "name!~od",
                           "name=x AND name=y OR state=RUNNING"}) {
    CAPTURE(text);
    CHECK_FALSE(matches(text));
  }
  CHECK(contains(refusal([&] { matches("stat=x"); }), "did you mean state?"));
  CHECK(refusal([&] { matches("(state=x"); }) == "a bracket is not closed");
}

TEST_CASE("filters take lists, times before now, and either spelling of a state") {
  const auto job = parse_document(
      "{state: JOB_STATE_RUNNING, displayName: a, createTime: '2026-02-01T00:00:00Z', "
      "labels: {runtime: 2h, lr: '10', id: '9007199254740993'}}",
      "f");
  const auto matches = [&](const std::string& text) {
    return parse_filter(text, {"state", "displayName", "createTime", "labels"},
                        parse_time("2026-02-02T12:00:00Z").value())(job);
  };
  const std::map<std::string, bool> verdicts{
      {"state=JOB_STATE_RUNNING", true},
      {"state=RUNNING", true},
      {"state!=JOB_STATE_RUNNING", false},
      {"state~^JOB_STATE_R", true},
      {"state:(JOB_STATE_PENDING JOB_STATE_RUNNING)", true},
      {"state=(FAILED, CANCELLED)", false},
      {"display_name=a", true},
      {"createTime>-P2D", true},
      {"createTime>-P1DT11H59M", false},
      {"createTime<-P0D", true},
      {"createTime>2026", true},
      {"createTime>'2026-02-01 12:00'", false},
      {"createTime<2026-02-01T08:59+09:00", false},
      {"createTime<2026-02-01T00:01Z", true},
      {"createTime>2026-01-31T23:59:59.5", true},
      {"createTime:02-01", true},
      {"labels.runtime>1h", true},
      {"labels.lr>9.5", true},
      {"labels.id>9007199254740992", true},
      {"createTime<2026-02-01T08:00:00+09:00", false},
      {"createTime<2026-01-31T20:00:00-05:00", true},
      {"createTime=2026-02-01T09:00:00+09:00", true},
  };
  for (const auto& [text, verdict] : verdicts) {
    CAPTURE(text);
    CHECK(matches(text) == verdict);
  }
  for (const std::string duration : {"-P1M", "-P", "-PT", "-P1"})
    CHECK(
        refusal([&] { matches("createTime<" + duration); }).starts_with("'" + duration + "' is not a time before now"));
  for (const std::string time : {"7", "7d", "P1D", "yesterday", "20260101", "2026-1-5", "2026-01-31T12:00CET"})
    CHECK(refusal([&] { matches("createTime<" + time); }).starts_with("'" + time + "' is not a time |"));
  CHECK(refusal([&] { matches("state:(A B"); }) == "a bracket is not closed");
}

}  // namespace train::cli
