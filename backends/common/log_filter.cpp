#include "backends/common/log_filter.hpp"

#include <utility>

#include "core/backend/line_joiner.hpp"
#include "core/backend/log_tail.hpp"

namespace train {
namespace {

// Passes on the lines that a query's replicas and start time select.
class SelectingSink : public LogSink {
 public:
  SelectingSink(const LogQuery& query, LogSink& target) : query_(query), target_(target) {}

  void write(const LogLine& line) override {
    if (is_selected(line)) target_.write(line);
  }

  void preview(const LogLine& line) override {
    if (is_selected(line)) target_.preview(line);
  }

  void flush() override { target_.flush(); }

 private:
  [[nodiscard]] bool is_selected(const LogLine& line) const {
    const bool is_too_old = query_.since && line.time && *line.time < *query_.since;
    return !is_too_old && query_.selects(line.replica);
  }

  const LogQuery& query_;
  LogSink& target_;
};

class FilteredReader : public LogReader {
 public:
  FilteredReader(std::unique_ptr<LogReader> all, LogQuery query) : all_(std::move(all)), query_(std::move(query)) {
    if (query_.tail) tail_.emplace(*query_.tail);
  }

  void read(LogSink& sink, bool last) override {
    if (!tail_) {
      read_selected(sink, last);
      return;
    }

    // The tail limits only the lines written so far. Later reads deliver everything new.
    auto& tail = *tail_;
    read_selected(tail, last);
    tail.replay(sink);
    tail_.reset();
  }

  void release_held_lines(LogSink& sink) override {
    SelectingSink selecting(query_, tail_ ? *tail_ : sink);
    JoiningSink joining(joiner_, selecting);
    all_->release_held_lines(joining);
    joiner_.finish(selecting);
    if (tail_) tail_->replay(sink);
    tail_.reset();
  }

  bool has_whole_log() override { return all_->has_whole_log(); }

 private:
  void read_selected(LogSink& sink, bool last) {
    SelectingSink selecting(query_, sink);
    JoiningSink joining(joiner_, selecting);
    all_->read(joining, last);
    if (last) {
      joiner_.finish(selecting);
    } else {
      joiner_.preview_unfinished(selecting);
    }
  }

  std::unique_ptr<LogReader> all_;
  LogQuery query_;
  LineJoiner joiner_;
  // A member, so that its lines survive a read that throws halfway.
  std::optional<TailBuffer> tail_;
};

}  // namespace

std::unique_ptr<LogReader> filter_logs(std::unique_ptr<LogReader> all, LogQuery query) {
  return std::make_unique<FilteredReader>(std::move(all), std::move(query));
}

void warn_of_missing_times(const LogQuery& query, Reporter& reporter) {
  if (query.since) reporter.warn("--since has no effect: this service's logs have no timestamps");
  if (query.shows_times) reporter.warn("--timestamps has no effect: this service's logs have none");
}

}  // namespace train
