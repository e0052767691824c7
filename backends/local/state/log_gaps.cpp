#include "backends/local/state/log_gaps.hpp"

#include <fmt/format.h>

#include <system_error>
#include <utility>

#include "backends/local/state/state_files.hpp"

namespace train::local {
namespace {

LogGaps read_log_gaps(const File& file) {
  const auto bytes = file.read_at(0, file.size());
  LogGaps gaps;
  for (const auto& line : split(bytes.substr(0, bytes.find('\0')), "\n")) {
    const auto fields = split(line, " ");
    if (fields.size() != 3) continue;
    gaps[fields[0]] = {.lines = to_integer(fields[1]).value_or(0),
                       .error_number = static_cast<int>(to_integer(fields[2]).value_or(0))};
  }
  return gaps;
}

class GapReportingReader : public LogReader {
 public:
  GapReportingReader(std::unique_ptr<LogReader> log, std::shared_ptr<const File> gaps_file, LogQuery query,
                     Reporter& reporter)
      : log_(std::move(log)), gaps_file_(std::move(gaps_file)), query_(std::move(query)), reporter_(reporter) {}

  void read(LogSink& sink, bool last) override {
    log_->read(sink, last);
    for (const auto& [replica, gap] : read_log_gaps(*gaps_file_)) {
      auto& reported = reported_lines_[replica];
      const bool is_news = reported == 0 || (last && reported != gap.lines);
      if (!is_news || !query_.selects(replica)) continue;

      reported = gap.lines;
      sink.flush();
      reporter_.warn(fmt::format("the log of {} is missing {}{}, which could not be written: {}", replica,
                                 count_of(static_cast<std::size_t>(gap.lines), "line"), last ? "" : " so far",
                                 std::generic_category().message(gap.error_number)));
    }
  }

  void release_held_lines(LogSink& sink) override { log_->release_held_lines(sink); }

 private:
  std::unique_ptr<LogReader> log_;
  std::shared_ptr<const File> gaps_file_;
  LogQuery query_;
  Reporter& reporter_;
  std::map<std::string, std::int64_t> reported_lines_;
};

}  // namespace

void create_log_gaps_file(const Path& path, std::size_t replica_count) {
  constexpr std::size_t kMaxLineSize = 48;
  // One more, for the supervisor's own lines.
  allocate_file(path, kMaxLineSize * (replica_count + 1));
}

void write_log_gaps(const File& file, const LogGaps& gaps) {
  std::string text;
  for (const auto& [replica, gap] : gaps) text += fmt::format("{} {} {}\n", replica, gap.lines, gap.error_number);
  text += '\0';
  file.write_at(0, text);
}

std::unique_ptr<LogReader> report_log_gaps(std::unique_ptr<LogReader> log, std::shared_ptr<const File> gaps_file,
                                           LogQuery query, Reporter& reporter) {
  return std::make_unique<GapReportingReader>(std::move(log), std::move(gaps_file), std::move(query), reporter);
}

}  // namespace train::local
