#include "backends/common/log_filter.hpp"

#include "unit/support/fake_service.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

std::vector<LogLine> lines_to_filter() {
  return {{"worker-1", Time(Seconds(1)), "a"},
          {"chief-0", Time(Seconds(2)), "b"},
          {"worker-10", std::nullopt, "c"},
          {"worker-1", Time(Seconds(4)), "d"},
          {"chief-0", Time(Seconds(5)), "e"}};
}

}  // namespace

TEST_CASE("the log filter selects by replica, role, time and tail, and keeps the order") {
  const std::vector<std::pair<LogQuery, Strings>> rows{
      {{.replicas = {"worker-1"}}, {"worker-1: a", "worker-1: d"}},
      {{.replicas = {"worker"}}, {"worker-1: a", "worker-10: c", "worker-1: d"}},
      {{.since = Time(Seconds(5))}, {"worker-10: c", "chief-0: e"}},
      {{.tail = 1}, {"worker-10: c", "worker-1: d", "chief-0: e"}},
      {{.replicas = {"chief"}, .tail = 5}, {"chief-0: b", "chief-0: e"}},
      {{.tail = 0}, {}},
  };
  for (const auto& [query, expected] : rows) {
    FakeLog log{.pending = lines_to_filter()};
    RecordedLog sink;
    filter_logs(log.open(), query)->read(sink, true);
    CHECK(sink.lines == expected);
  }
}

TEST_CASE("the log filter's tail survives a failed read, and does not limit later lines") {
  FakeLog log{.pending = lines_to_filter(), .failure = ErrorKind::unavailable};
  RecordedLog sink;
  const auto reader = filter_logs(log.open(), {.replicas = {"chief"}, .tail = 1});
  CHECK(refusal([&] { reader->read(sink, false); }) == "cannot read the log");

  log.failure.reset();
  reader->read(sink, false);
  log.pending = lines_to_filter();
  reader->read(sink, true);
  CHECK(sink.lines == Strings{"chief-0: e", "chief-0: b", "chief-0: e"});
}

TEST_CASE("a line that comes in parts counts as one line of a tail") {
  FakeLog log{.pending = {{.replica = "chief-0", .text = "dropped"},
                          {.replica = "chief-0", .text = "a", .continues = true},
                          {.replica = "worker-0", .text = "other"},
                          {.replica = "chief-0", .text = "b", .continues = true},
                          {.replica = "chief-0", .text = "c"}}};
  RecordedLog sink;
  filter_logs(log.open(), {.tail = 1})->read(sink, true);
  CHECK(sink.lines == Strings{"chief-0: a", "chief-0: b", "chief-0: c", "worker-0: other"});
}

TEST_CASE("a single read that fails still delivers the tail that it has") {
  FakeLog log{.pending = lines_to_filter(), .failure = ErrorKind::rejected};
  RecordedLog sink;
  const auto reader = filter_logs(log.open(), {.replicas = {"chief"}, .tail = 1});
  CHECK(refusal([&] { read_once(*reader, sink, true); }) == "cannot read the log");
  CHECK(sink.lines == Strings{"chief-0: e"});
}

}  // namespace train
