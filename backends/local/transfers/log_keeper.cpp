#include "backends/local/transfers/log_keeper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backends/local/transfers/copy_retries.hpp"
#include "core/launcher/log_format.hpp"
#include "core/os/parallel.hpp"
#include "core/storage/copy_file.hpp"

namespace train::local {
namespace {

// False once the job has ended, or its supervisor is gone.
bool wait_while_job_runs(const HelperContext& helper, Seconds duration) {
  const Deadline end(helper.clock, duration);
  while (helper.supervisor.is_open()) {
    if (end.passed()) return true;
    // The supervisor sends only `finish`.
    if (!helper.supervisor.receive(end.left()).empty()) break;
  }
  return false;
}

}  // namespace

void LogKeeper::KeptLog::add_note(std::string_view word, std::int64_t value) {
  text += fmt::format("{}{} {}\n", kLogNotePrefix, word, value);
  is_stored = false;
}

LogKeeper::LogKeeper(std::shared_ptr<const File> log, Store& store, Uri folder)
    : entries_(std::move(log)), store_(store), folder_(std::move(folder)) {}

void LogKeeper::catch_up(const std::function<void()>& on_progress) {
  constexpr std::uint64_t kBytesPerStep = 4 * kMiB;
  const auto end = entries_.file_size();
  store_logs();

  while (true) {
    const auto start = entries_.offset();
    entries_.read(std::min(end, start + kBytesPerStep), /*with_unfinished=*/false,
                  [&](std::string_view entry) { add_entry(entry); });
    if (entries_.offset() == start) return;
    store_logs();
    on_progress();
  }
}

void LogKeeper::add_entry(std::string_view entry) {
  if (const auto line = parse_log_entry(entry)) {
    if (line->replica != kSupervisorName) add_line(*line);
  } else if (const auto event = parse_log_event(entry)) {
    add_event(*event);
  }
}

void LogKeeper::add_line(const LogLine& line) {
  const std::string replica(line.replica);
  const auto time = std::chrono::floor<Seconds>(line.time.value_or(Time()).time_since_epoch());
  // A full disk may have lost the start.
  if (!replicas_[replica].current) start_attempt(replica, time);
  auto& log = *replicas_[replica].current;

  if (log.time != time) log.add_note("time", time.count());
  log.time = time;

  auto text = line.text;
  // The program's own line must not pass for a note.
  if (text.starts_with(kLogNotePrefix)) {
    log.text += fmt::format("{}{}\n", text.front(), kSoftBreak);
    text.remove_prefix(1);
  }
  log.text += text;
  if (line.continues) log.text += kSoftBreak;
  log.text += '\n';
  log.is_stored = false;
}

void LogKeeper::add_event(const LogEvent& event) {
  if (event.kind == LogEvent::Kind::start) {
    start_attempt(event.replica, Seconds(event.value));
    return;
  }

  auto*& log = replicas_[event.replica].current;
  if (!log) return;
  if (event.kind == LogEvent::Kind::gap) {
    log->add_note("gap", event.value);
    return;
  }
  log->add_note("end", event.value);
  log->has_ended = true;
  log = nullptr;
}

void LogKeeper::start_attempt(const std::string& replica, Seconds time) {
  auto& logs = replicas_[replica];
  if (logs.current) logs.current->has_ended = true;

  // The number puts attempts that start in the same second in order.
  ++logs.attempts;
  const auto attempt = fmt::format("{}-{:04}", time.count(), logs.attempts);
  logs_.push_back({.folder = folder_.child(replica).child(attempt)});
  logs.current = &logs_.back();
  logs.current->add_note("format", 1);
}

void LogKeeper::store_logs() {
  // A file of this size is left as it is, so that a few more lines never cost a large upload.
  constexpr std::size_t kFullFile = 256 * kKiB;
  constexpr std::size_t kFilesAtOnce = 8;
  std::vector<KeptLog*> changed;
  for (auto& log : logs_) {
    if (!log.is_stored) changed.push_back(&log);
  }

  run_in_parallel(changed.size(), kFilesAtOnce, [&](std::size_t index) {
    auto& log = *changed[index];
    const auto file = log.folder.child(fmt::format("{:06}.log", log.file_number));
    copy_file(source_of(log.text, "the log"), store_, file.path);
    log.is_stored = true;
    if (log.text.size() < kFullFile) return;

    ++log.file_number;
    log.text.clear();
    log.text.shrink_to_fit();
  });
  std::erase_if(logs_, [](const KeptLog& log) { return log.has_ended; });
}

void keep_logs(const HelperContext& helper, std::shared_ptr<const File> log, const Uri& folder,
               const Transfers& transfers) {
  constexpr Seconds kInterval{10};
  // Nobody waits for these retries, so they can outlast those of other copies.
  const auto retry_time = std::max<Seconds>(transfers.retry_time, std::chrono::minutes(10));
  const auto describe = [&](const Error& error) {
    return fmt::format("cannot keep the logs in {}: {}", transfers.job_dir.text(), cause_of(error));
  };
  const auto& supervisor = helper.supervisor;
  // Opening a store can fail too, as for a setting that is not valid.
  std::optional<LogKeeper> keeper;
  const auto catch_up = [&] {
    if (!keeper) keeper.emplace(log, helper.stores.open(folder), folder);
    keeper->catch_up([&] { supervisor.send(HelperMessage::Kind::progress); });
  };

  bool is_failing = false;
  while (wait_while_job_runs(helper, std::min(kInterval, transfers.save_interval))) {
    try {
      catch_up();
      is_failing = false;
    } catch (const Error& error) {
      if (!is_failing) supervisor.send(HelperMessage::Kind::warning, describe(error) + "; will try again");
      is_failing = true;
    }
  }

  try {
    CopyRetries(helper.clock, retry_time).run(catch_up, [&](const Error& error) {
      supervisor.send(HelperMessage::Kind::failed, fmt::format("{}; retrying in the background for up to {}",
                                                               describe(error), format_duration(retry_time)));
    });
    supervisor.send(HelperMessage::Kind::done);
  } catch (const Error& error) {
    supervisor.send(HelperMessage::Kind::failed, describe(error));
  }
}

}  // namespace train::local
