#include "core/submit/kept_logs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/backend/line_joiner.hpp"
#include "core/launcher/log_format.hpp"
#include "core/os/signals.hpp"

namespace train {
namespace {

constexpr std::size_t kKeptChunkSize = 4 * kMiB;
constexpr std::size_t kLastLinesCompared = 4;
constexpr std::string_view kKeptFileSuffix = ".log";

// Nothing for a number that no clock gives. A fraction is ignored.
std::optional<Time> time_from_seconds(std::string_view text) {
  constexpr std::int64_t kLatest = 9'000'000'000;
  const auto seconds = to_integer(text.substr(0, text.find('.')));
  if (!seconds || *seconds < 0 || *seconds > kLatest) return std::nullopt;
  return Time(Seconds(*seconds));
}

// Passes lines on, and records them.
class KeptLineRecorder : public LogSink {
 public:
  KeptLineRecorder(KeptLines& lines, LogSink& target) : lines_(lines), target_(target) {}

  void write(const LogLine& line) override {
    if (!is_in_long_line_) start_of_line_ = line.text.substr(0, kKeptBytesToCompare);
    is_in_long_line_ = line.continues;
    if (!line.continues) record(line.time.value_or(lines_.start_time));
    target_.write(line);
  }

  [[nodiscard]] bool is_in_long_line() const { return is_in_long_line_; }

 private:
  void record(Time time) {
    if (lines_.count == 0) {
      lines_.first = start_of_line_;
      lines_.first_time = time;
    }
    ++lines_.count;
    lines_.hash += std::hash<std::string_view>()(start_of_line_);
    lines_.last_time = time;
    if (lines_.last.size() == kLastLinesCompared) lines_.last.erase(lines_.last.begin());
    lines_.last.push_back(start_of_line_);
  }

  KeptLines& lines_;
  LogSink& target_;
  std::string start_of_line_;
  bool is_in_long_line_ = false;
};

struct UnfinishedKeptLine : LogSink {
  void write(const LogLine& line) override { text = line.text; }
  std::string text;
};

class AttemptReader {
 public:
  AttemptReader(Store& store, const KeptAttempt& attempt, const LogLine& origin, LogSink& sink, Reporter& reporter)
      : store_(store),
        attempt_(attempt),
        origin_(origin),
        reporter_(reporter),
        lines_{.start_time = attempt.start_time, .first_time = attempt.start_time, .last_time = attempt.start_time},
        recorder_(lines_, sink),
        time_(attempt.start_time) {}

  KeptLines read() {
    std::int64_t expected = 1;
    for (const auto& [number, file] : attempt_.files) {
      if (number != expected) report_gap(fmt::format("its file {:06}.log is not in the job dir", expected));
      expected = number + 1;
      try {
        read_file(file);
      } catch (const Error& error) {
        if (!error.is_from_service() || lines_.count == 0) throw;
        report_gap(error.what());
        lines_.was_given_up = true;
        return lines_;
      }
    }

    splitter_.finish(
        [&](std::string_view text, bool /*continues*/) { take_part(text, /*continues=*/false, /*is_cut=*/true); });
    if (lines_.has_end || recorder_.is_in_long_line()) {
      joiner_.finish(recorder_);
    } else {
      UnfinishedKeptLine unfinished;
      joiner_.finish(unfinished);
      lines_.unfinished = std::move(unfinished.text);
    }
    return lines_;
  }

 private:
  void read_file(Entry file) {
    constexpr int kMaxChanges = 5;
    const auto path = attempt_.folder + "/" + file.name;
    int changes = 0;
    for (std::uint64_t offset = 0; offset < file.size;) {
      throw_if_interrupted();
      std::string bytes;
      try {
        bytes = store_.read(path, file.version, offset, std::min<std::uint64_t>(kKeptChunkSize, file.size - offset));
      } catch (const Error& error) {
        if (!error.is_from_service() && error.kind() != ErrorKind::io) throw;
        // A running replica replaces its last file with a longer one, which starts with the same bytes.
        const auto current = store_.stat(path);
        ++changes;
        if (!current || current->version == file.version || changes > kMaxChanges) {
          throw Error(ErrorKind::unavailable, error.what(), error.hint());
        }
        file = *current;
        continue;
      }
      offset += bytes.size();
      splitter_.feed(bytes,
                     [&](std::string_view text, bool continues) { take_part(text, continues, /*is_cut=*/false); });
    }
  }

  // `is_cut` is for the end of a file that has no newline.
  void take_part(std::string_view text, bool continues, bool is_cut) {
    const bool starts_line = !is_in_long_line_;
    is_in_long_line_ = continues;
    if (starts_line && text.starts_with(kLogNotePrefix)) {
      if (!is_cut) take_note(text.substr(kLogNotePrefix.size()));
      return;
    }

    const auto piece = is_cut && !ends_in_soft_break(text) ? std::string(text).append(kSoftBreak) : std::string();
    joiner_.write({.replica = origin_.replica,
                   .time = time_,
                   .text = piece.empty() ? text : piece,
                   .continues = continues,
                   .attempt = origin_.attempt},
                  recorder_);
  }

  void take_note(std::string_view note) {
    const auto [word, value] = cut(note, " ");
    if (word == "format" && value != "1") {
      throw Error(ErrorKind::rejected, "the kept log was written by a newer train", "upgrade train");
    }
    if (word == "time") time_ = std::max(time_, time_from_seconds(value).value_or(time_));
    if (word == "gap") {
      const auto bytes = to_integer(value).value_or(0);
      report_gap(bytes > 0 ? fmt::format("{} bytes could not be kept", bytes) : "some output could not be kept");
    }
    if (word == "end") lines_.has_end = true;
  }

  void report_gap(std::string_view cause) {
    splitter_.finish(
        [&](std::string_view text, bool /*continues*/) { take_part(text, /*continues=*/false, /*is_cut=*/true); });
    joiner_.finish(recorder_);
    reporter_.warn(fmt::format("part of the log of {} (attempt {}) is missing after {}: {}", origin_.replica,
                               origin_.attempt, format_time(time_), cause));
  }

  Store& store_;
  const KeptAttempt& attempt_;
  const LogLine& origin_;
  Reporter& reporter_;
  KeptLines lines_;
  KeptLineRecorder recorder_;
  Time time_;
  LineSplitter splitter_;
  bool is_in_long_line_ = false;
  LineJoiner joiner_;
};

}  // namespace

Uri kept_logs_folder(const Uri& job_dir, const std::string& job_name) {
  return job_dir.child(fmt::format("{}/{}", kKeptLogsFolder, job_name));
}

std::vector<KeptJob> list_kept_jobs(Store& store, const Uri& folder) {
  // By instance, replica and the attempt's folder.
  std::map<std::string, std::map<std::string, std::map<std::string, KeptAttempt>>> found;
  store.list(folder.path, /*recursive=*/true, [&](Entry file) {
    const auto names = split(file.name, "/");
    if (file.is_folder || names.size() != 4 || !names[3].ends_with(kKeptFileSuffix)) return;
    const auto number = to_integer(std::string_view(names[3]).substr(0, names[3].size() - kKeptFileSuffix.size()));
    const auto start_time = time_from_seconds(cut(names[2], "-").first);
    if (!number || *number < 1 || !start_time) return;

    auto& attempt = found[names[0]][names[1]][names[2]];
    attempt.folder = join({folder.path, names[0], names[1], names[2]}, "/");
    attempt.start_time = *start_time;
    file.name = names[3];
    attempt.files[*number] = std::move(file);
  });

  std::vector<KeptJob> jobs;
  for (auto& [instance, replicas] : found) {
    KeptJob job{.instance = instance, .start_time = Time::max()};
    for (auto& [replica, by_name] : replicas) {
      auto& attempts = job.attempts[replica];
      for (auto& [name, attempt] : by_name) attempts.push_back(std::move(attempt));
      // Those of the same second keep the order of their names.
      std::ranges::stable_sort(attempts, {}, &KeptAttempt::start_time);
      job.start_time = std::min(job.start_time, attempts.front().start_time);
    }
    jobs.push_back(std::move(job));
  }
  std::ranges::stable_sort(jobs, std::greater(), &KeptJob::start_time);
  return jobs;
}

KeptLines read_kept_attempt(Store& store, const KeptAttempt& attempt, const LogLine& origin, LogSink& sink,
                            Reporter& reporter) {
  return AttemptReader(store, attempt, origin, sink, reporter).read();
}

}  // namespace train
