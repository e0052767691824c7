#include "backends/local/job_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <array>
#include <cerrno>

#include "core/base/lines.hpp"
#include "core/document/json.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"
#include "core/os/real_clock.hpp"
#include "core/os/signals.hpp"
#include "core/spec/names.hpp"

namespace train::local {
namespace {

constexpr int kRecordVersion = 1;

Value write_time(const std::optional<Time>& time) { return time ? Value(format_precise_time(*time)) : Value(); }

Record read_record(const Value& stored) {
  Record record{{.name = stored["name"].text(),
                 .instance = stored["instance"].text(),
                 .identity = {stored["digest"].text(), stored["parts"].text()},
                 .labels = stored["labels"].text_map(),
                 .state = parse_state(stored["state"].text()),
                 .reason = stored["reason"].text(),
                 .create_time = parse_time(stored["createTime"].text()),
                 .start_time = parse_time(stored["startTime"].text()),
                 .end_time = parse_time(stored["endTime"].text())}};
  if (stored.has("ttlSeconds")) record.ttl = Seconds(stored["ttlSeconds"].integer());
  for (const auto& entry : stored["replicas"].items()) {
    auto& replica = record.status.replicas.emplace_back();
    replica.replica = {parse_role(entry["role"].text()), static_cast<int>(entry["index"].integer())};
    replica.state = parse_state(entry["state"].text());
    if (entry.has("exitCode")) replica.exit_code = static_cast<int>(entry["exitCode"].integer());
    replica.end_time = parse_time(entry["endTime"].text());
  }
  return record;
}

class LogFileReader : public LogReader {
 public:
  explicit LogFileReader(const std::string& path) : file_(File::open(path)) {}

  void read(LogSink& sink, bool) override {
    std::array<char, 65536> buffer;
    // Up to the present end only, so that a job that writes without pause cannot hold the caller.
    for (const auto end = file_.size(); offset_ < end;) {
      throw_if_interrupted();
      const auto count = file_.read_some(buffer.data(), buffer.size());
      if (count == 0) return;
      offset_ += count;
      lines_.feed({buffer.data(), count}, [&](std::string_view entry) {
        const auto first = entry.find(' ');
        const auto second = entry.find(' ', first + 1);
        if (second == std::string_view::npos) return;
        sink.write({entry.substr(first + 1, second - first - 1), parse_time(entry.substr(0, first)),
                    entry.substr(second + 1)});
      });
    }
  }

 private:
  File file_;
  std::uint64_t offset_ = 0;
  LineSplitter lines_{SIZE_MAX};  // the supervisor has bounded them
};

}  // namespace

std::string JobFolder::all_jobs() { return xdg_folder("XDG_STATE_HOME", ".local/state") + "/train/jobs"; }

JobFolder JobFolder::of(const std::string& job_name) { return JobFolder(join_path(all_jobs(), dns_name(job_name))); }

void JobFolder::write(const Record& record) const {
  const auto& status = record.status;
  List replicas;
  for (const auto& replica : status.replicas) {
    replicas.emplace_back(Map{{"role", name_of(replica.replica.role)},
                              {"index", replica.replica.index},
                              {"state", name_of(replica.state)},
                              {"exitCode", replica.exit_code ? Value(*replica.exit_code) : Value()},
                              {"endTime", write_time(replica.end_time)}});
  }
  write_file_atomically(path_ + "/job.json",
                        to_pretty_json(Map{{"version", kRecordVersion},
                                           {"name", status.name},
                                           {"instance", status.instance},
                                           {"digest", status.identity.digest},
                                           {"parts", status.identity.parts},
                                           {"labels", status.labels},
                                           {"state", name_of(status.state)},
                                           {"reason", status.reason},
                                           {"createTime", write_time(status.create_time)},
                                           {"startTime", write_time(status.start_time)},
                                           {"endTime", write_time(status.end_time)},
                                           {"ttlSeconds", record.ttl ? Value(record.ttl->count()) : Value()},
                                           {"replicas", replicas}}));
}

std::optional<Record> JobFolder::read() const {
  // In this order: a supervisor that ends in between has written its last word.
  const bool supervised = is_supervised();
  const auto path = path_ + "/job.json";
  const File file(open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
  if (!file.is_open()) {
    if (errno == ENOENT || errno == ENOTDIR) return std::nullopt;
    throw errno_error("cannot read " + path);
  }
  const auto stored = parse_json(file.read_up_to(SIZE_MAX), path).value_or(Value());
  if (stored["version"].integer() != kRecordVersion) {
    throw Error(ErrorKind::io, fmt::format("{} is {}", path, stored.has("version") ? "from a newer train" : "damaged"),
                "remove the folder " + path_ + " to forget that job");
  }
  auto record = read_record(stored);
  auto& status = record.status;
  status.native_id = base_name(path_);
  status.link = path_;
  if (!has_ended(status.state) && !supervised && !is_supervised()) {
    status.state = State::failed;
    status.reason = "its supervisor process was killed, or this machine restarted";
    stop_unfinished_replicas(status);
  }
  return record;
}

File JobFolder::lock() const {
  auto file = File::open_with(path_ + "/lock", O_RDWR | O_CREAT);
  if (flock(file.descriptor(), LOCK_EX) != 0) throw errno_error("cannot lock " + path_);
  return file;
}

bool JobFolder::is_supervised() const {
  const File file(open((path_ + "/lock").c_str(), O_RDONLY | O_CLOEXEC), path_);
  return file.is_open() && flock(file.descriptor(), LOCK_SH | LOCK_NB) != 0;
}

std::unique_ptr<LogReader> JobFolder::open_log() const { return std::make_unique<LogFileReader>(log()); }

std::string log_entry(const std::string& replica, std::string_view text) {
  return fmt::format("{} {} {}\n", format_precise_time(real_clock().now()), replica, text);
}

}  // namespace train::local
