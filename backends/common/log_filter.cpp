#include "backends/common/log_filter.hpp"

#include <algorithm>
#include <deque>
#include <map>

namespace train {
namespace {

class FilteredReader : public LogReader, LogSink {
 public:
  FilteredReader(std::unique_ptr<LogReader> all, LogQuery query) : all_(std::move(all)), query_(std::move(query)) {}

  void read(LogSink& sink, bool last) override {
    sink_ = &sink;
    all_->read(*this, last);
    std::vector<std::pair<std::string_view, const Held*>> lines;
    for (const auto& [replica, tail] : tails_) {
      for (const auto& held : tail) lines.emplace_back(replica, &held);
    }
    std::ranges::sort(lines, {}, [](const auto& line) { return line.second->position; });
    for (const auto& [replica, held] : lines) sink.write({replica, held->time, held->text});
    tails_.clear();
    query_.tail.reset();
  }

 private:
  struct Held {
    std::size_t position;
    std::optional<Time> time;
    std::string text;
  };

  void write(const LogLine& line) override {
    if (!query_.selects(line.replica) || (query_.since && line.time && *line.time < *query_.since)) return;
    if (!query_.tail) {
      sink_->write(line);
      return;
    }
    const int limit = *query_.tail;
    auto& tail = tails_[std::string(line.replica)];
    tail.push_back({position_++, line.time, std::string(line.text)});
    if (std::ssize(tail) > limit) tail.pop_front();
  }

  std::unique_ptr<LogReader> all_;
  LogQuery query_;
  LogSink* sink_ = nullptr;
  std::map<std::string, std::deque<Held>> tails_;
  std::size_t position_ = 0;
};

}  // namespace

std::unique_ptr<LogReader> filter_logs(std::unique_ptr<LogReader> all, LogQuery query) {
  return std::make_unique<FilteredReader>(std::move(all), std::move(query));
}

}  // namespace train
