#include "core/backend/log_merge.hpp"

#include "unit/support/fake_service.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("merged logs are in time order, and equal times keep the order of writing") {
  LogMerger merger;
  merger.write({"worker-0", Time(Seconds(2)), "b"});
  merger.write({"worker-0", Time(Seconds(3)), ""});
  merger.write({"chief-0", Time(Seconds(1)), "a"});
  merger.write({"chief-0", Time(Seconds(2)), "c"});

  RecordedLog sink;
  merger.drain(sink);
  CHECK(sink.lines == Strings{"chief-0: a", "worker-0: b", "chief-0: c", "worker-0: "});
}

TEST_CASE("merged logs are whole when they and their lines are larger than the buffers") {
  constexpr int kLines = 2000;
  const auto replica_of = [](int second) { return "worker-" + std::to_string(second % 2); };
  const auto text_of = [](int second) { return std::to_string(second) + std::string(second == 7 ? 50'000 : 40, 'x'); };
  LogMerger merger;
  for (const int first : {1, 0}) {
    for (int second = first; second < kLines; second += 2)
      merger.write({replica_of(second), Time(Seconds(second)), text_of(second)});
  }

  RecordedLog sink;
  merger.drain(sink);
  Strings expected;
  for (int second = 0; second < kLines; ++second) expected.push_back(replica_of(second) + ": " + text_of(second));
  const bool all_equal = sink.lines == expected;  // too long to print
  CHECK(all_equal);
}

}  // namespace train
