#include "backends/ffdl/logs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "backends/common/log_filter.hpp"
#include "backends/common/log_gaps.hpp"
#include "backends/ffdl/status.hpp"
#include "core/backend/selected_replicas.hpp"

namespace train::ffdl {
namespace {

// Where to start reading to get at least a log's last `lines` lines, and at most about twice as many.
// FfDL does not tell a log's length, but a search for it takes only small requests.
std::int64_t start_of_last_lines(Client& client, const std::string& model_id, std::int64_t lines) {
  constexpr std::int64_t kLeastPrecision = 200;
  constexpr std::int64_t kGrowth = 8;
  constexpr std::int64_t kLongestLog = std::int64_t{1} << 40U;
  const auto precision = std::max(lines, kLeastPrecision);
  const auto has_line = [&](std::int64_t number) {
    return !client.read_log_lines(model_id, number).value_or(List()).empty();
  };

  std::int64_t present = 0;
  std::int64_t absent = lines + precision;
  while (absent < kLongestLog && has_line(absent)) {
    present = absent;
    absent *= kGrowth;
  }
  while (present > 0 && absent - present > precision) {
    const auto middle = (present + absent) / 2;
    if (has_line(middle)) {
      present = middle;
    } else {
      absent = middle;
    }
  }
  return std::max<std::int64_t>(1, present - lines + 1);
}

// A position in the log.
class JobLog {
 public:
  using GapHandler = std::function<void(std::int64_t first, std::int64_t last)>;

  // `on_gap` gets the numbers of lines that FfDL does not have.
  JobLog(Client& client, const JobStatus& job, GapHandler on_gap)
      : client_(client), model_id_(job.native_id), replicas_(selected_replicas(job, {})), on_gap_(std::move(on_gap)) {}

  void skip_to_last_lines(std::int64_t lines) { next_line_ = start_of_last_lines(client_, model_id_, lines); }

  // Delivers the new lines. False if the log was not found.
  bool read(LogSink& sink) {
    while (true) {
      const auto page = client_.read_log_lines(model_id_, next_line_);
      if (!page) return false;
      const auto new_lines = deliver_page(*page, sink);
      if (new_lines == 0) return true;
      const bool page_was_full = new_lines >= Client::kLinesByNumber;
      if (page_was_full) read_by_time(sink);
    }
  }

 private:
  // A page that was asked for by number misses no line, but has only a few. Returns how many were new.
  std::size_t deliver_page(const List& page, LogSink& sink) {
    std::size_t count = 0;
    for (const auto& entry : page) {
      const auto number = line_number_of(entry);
      if (number < next_line_) continue;
      if (number > next_line_) on_gap_(next_line_, number - 1);
      deliver(entry, sink);
      ++count;
    }
    return count;
  }

  // Gets many lines. Times can go backwards, so this stops at a gap, and leaves that to a request by number.
  void read_by_time(LogSink& sink) {
    // More lines may share the last one's millisecond.
    const auto before_last_line = last_time_ - 1;
    if (before_last_line <= 0) return;
    for (const auto& entry : client_.read_log_lines_after(model_id_, before_last_line, lines_at_last_time_)) {
      if (line_number_of(entry) == next_line_) deliver(entry, sink);
    }
  }

  static std::int64_t line_number_of(const Value& entry) { return entry["meta"]["rindex"].integer(); }

  void deliver(const Value& entry, LogSink& sink) {
    const auto& time = entry["meta"]["time"];
    next_line_ = line_number_of(entry) + 1;

    const auto milliseconds = std::max<std::int64_t>(0, time.integer());
    if (milliseconds == last_time_) {
      ++lines_at_last_time_;
    } else {
      last_time_ = milliseconds;
      lines_at_last_time_ = 1;
    }

    const auto text = trim_trailing(entry["line"].text(), '\n');
    auto line = attribute_to_replica(text);
    line.time = read_time(time);
    sink.write(line);
  }

  // With several learners, start.sh begins each line with "[REPLICA] ". Any other line is FfDL's own.
  [[nodiscard]] LogLine attribute_to_replica(std::string_view text) const {
    if (replicas_.size() == 1) return {.replica = replicas_.front(), .text = text};

    constexpr std::string_view kPrefixEnd = "] ";
    const auto end = text.find(kPrefixEnd);
    if (text.starts_with('[') && end != std::string_view::npos) {
      const auto replica = text.substr(1, end - 1);
      if (contains(replicas_, replica)) return {.replica = replica, .text = text.substr(end + kPrefixEnd.size())};
    }
    return {.replica = "service", .text = text};
  }

  Client& client_;
  std::string model_id_;
  Strings replicas_;
  GapHandler on_gap_;
  std::int64_t next_line_ = 1;
  // Of the last line that was delivered, in milliseconds since 1970.
  std::int64_t last_time_ = 0;
  std::int64_t lines_at_last_time_ = 0;
};

class JobLogReader : public LogReader {
 public:
  JobLogReader(Client& client, Context& context, const JobStatus& job, const LogQuery& query)
      : reporter_(context.reporter),
        replicas_(selected_replicas(job, query)),
        // Several replicas share the log, and a quiet one's last lines may be anywhere in it.
        tail_(job.replicas.size() == 1 ? query.tail : std::nullopt),
        retries_(context.clock, query),
        log_(client, job, [this](std::int64_t first, std::int64_t last) {
          report_log_gap(reporter_, replicas_, fmt::format("FfDL does not have lines {} to {}", first, last));
        }) {}

  // FfDL serves only whole lines, so none is left unfinished.
  void read(LogSink& sink, bool last) override {
    if (tail_) log_.skip_to_last_lines(*tail_);
    tail_.reset();

    // While the job runs, the next read asks again.
    while (!log_.read(sink) && last) {
      if (retries_.wait()) continue;
      sink.flush();
      report_log_gap(reporter_, replicas_, "FfDL does not find it");
      return;
    }
  }

  void release_held_lines(LogSink& sink) override {
    sink.flush();
    report_log_gap(reporter_, replicas_, "it could not be read to its end");
  }

 private:
  Reporter& reporter_;
  Strings replicas_;
  // Set until the log has been searched for it.
  std::optional<int> tail_;
  NotFoundRetries retries_;
  JobLog log_;
};

class JobLogEndReader : public LogReader {
 public:
  JobLogEndReader(Client& client, const JobStatus& job)
      : lines_(job.replicas.size() == 1 ? kLinesOfOneReplica : kLinesOfSeveral),
        log_(client, job, [](std::int64_t /*first*/, std::int64_t /*last*/) {}) {}

  void read(LogSink& sink, bool /*last*/) override {
    log_.skip_to_last_lines(lines_);
    log_.read(sink);
  }

 private:
  static constexpr std::int64_t kLinesOfOneReplica = 200;
  // After one has failed, the others write on until FfDL stops them.
  static constexpr std::int64_t kLinesOfSeveral = 3000;

  std::int64_t lines_;
  JobLog log_;
};

}  // namespace

std::unique_ptr<LogReader> read_job_log(Client& client, Context& context, const JobStatus& job, const LogQuery& query) {
  return filter_logs(std::make_unique<JobLogReader>(client, context, job, query), query);
}

std::unique_ptr<LogReader> read_end_of_job_log(Client& client, const JobStatus& job) {
  return std::make_unique<JobLogEndReader>(client, job);
}

}  // namespace train::ffdl
