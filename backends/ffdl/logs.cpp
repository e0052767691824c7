#include "backends/ffdl/logs.hpp"

#include "backends/ffdl/status.hpp"

namespace train::ffdl {
namespace {

class JobLogReader : public LogReader {
 public:
  JobLogReader(Client& client, const JobStatus& job) : client_(client), model_id_(job.native_id) {
    for (const auto& each : job.replicas) replicas_.push_back(each.replica.name());
  }

  // FfDL serves only whole lines, so the last read is like any other.
  void read(LogSink& sink, bool) override {
    bool had_new_lines = true;
    while (had_new_lines) had_new_lines = read_page(sink);
  }

 private:
  // Returns whether the page had a line that was not delivered before.
  bool read_page(LogSink& sink) {
    const auto first_line = next_line_;
    for (const auto& entry : client_.read_log_lines(model_id_, first_line)) {
      const auto line_number = entry["meta"]["rindex"].integer();
      if (line_number < next_line_) continue;
      next_line_ = line_number + 1;

      const auto text = trim_trailing(entry["line"].text(), '\n');
      auto line = attribute_to_replica(text);
      line.time = read_time(entry["meta"]["time"]);
      sink.write(line);
    }
    return next_line_ != first_line;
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
  std::int64_t next_line_ = 1;
};

}  // namespace

std::unique_ptr<LogReader> read_job_log(Client& client, const JobStatus& job) {
  return std::make_unique<JobLogReader>(client, job);
}

}  // namespace train::ffdl
