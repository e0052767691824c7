#include "backends/slurm/logs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "backends/common/log_filter.hpp"
#include "backends/slurm/job_files.hpp"
#include "core/backend/line_joiner.hpp"
#include "core/base/lines.hpp"
#include "core/base/redaction.hpp"
#include "core/document/json.hpp"

namespace train::slurm {
namespace {

struct LogFile {
  // ATTEMPT/REPLICA.log
  std::string path;
  int attempt = 0;
  std::string replica;
  std::uint64_t size = 0;
  std::optional<Time> change_time;
};

// By attempt, and then by rank.
std::vector<LogFile> list_logs(LoginNode& node, const std::string& folder) {
  const auto script = fmt::format(R"(cd {}/attempts 2>/dev/null || exit 0; find . -name '*.log' -printf '%P %s %T@\n')",
                                  shell_quote(folder));
  std::vector<LogFile> files;
  for (const auto& line : split(node.require(script, "list the job's logs"), "\n")) {
    const auto fields = split(line, " ");
    if (fields.size() != 3 || !only_alnum_or(fields[0], "/-.")) continue;
    const auto [attempt, name] = cut(fields[0], "/");
    files.push_back({.path = fields[0],
                     .attempt = static_cast<int>(to_integer(attempt).value_or(0)),
                     .replica = cut(name, ".").first,
                     .size = static_cast<std::uint64_t>(to_integer(fields[1]).value_or(0)),
                     .change_time = parse_epoch(fields[2])});
  }
  std::ranges::sort(files, {}, [](const LogFile& file) {
    const auto [role, index] = cut(file.replica, "-");
    return std::tuple(file.attempt, std::ranges::find(role_names(), role) - role_names().begin(), to_integer(index));
  });
  return files;
}

class FileLogReader : public LogReader {
 public:
  FileLogReader(LoginNode& node, std::string folder, LogQuery query)
      : node_(node), folder_(std::move(folder)), query_(std::move(query)) {}

  void read(LogSink& sink, bool last) override {
    if (!knows_secrets_) register_secrets();
    knows_secrets_ = true;
    const auto files = list_logs(node_, folder_);
    for (const auto& file : files) {
      if (!query_.selects(file.replica) || query_.attempt.value_or(file.attempt) != file.attempt) continue;
      const bool is_complete = last || file.attempt < files.back().attempt;
      read_file(file, is_complete, sink);
    }
    query_.tail.reset();
  }

 private:
  struct Cursor {
    std::uint64_t offset = 0;
    LineSplitter splitter;
    // The end of what the splitter holds.
    std::string unfinished;
  };

  // A log may show them, and this process may not be the one that submitted them.
  void register_secrets() {
    const auto secrets =
        parse_json(node_.run("cat " + shell_quote(folder_ + "/secrets.json")).output).value_or(Value());
    for (const auto& [name, value] : secrets.members()) register_secret(value.text());
  }

  [[nodiscard]] std::string quoted_path(const LogFile& file) const {
    return shell_quote(fmt::format("{}/attempts/{}", folder_, file.path));
  }

  // With room to spare, since a progress bar may be in many pieces.
  std::uint64_t start_of_tail(const LogFile& file, int lines) {
    constexpr std::int64_t kSpareLines = 1000;
    const auto script = fmt::format("size=$(wc -c <{0}) && echo $((size - $(tail -n {1} {0} | wc -c)))",
                                    quoted_path(file), lines + kSpareLines);
    return static_cast<std::uint64_t>(
        std::max<std::int64_t>(0, to_integer(trim(node_.require(script, "read the job's logs"))).value_or(0)));
  }

  void read_file(const LogFile& file, bool is_complete, LogSink& sink) {
    constexpr std::uint64_t kPartSize = 4 * kMiB;
    constexpr std::size_t kLongestPreview = 64 * kKiB;
    auto& cursor = cursors_[file.path];
    if (query_.tail && cursor.offset == 0 && file.size > kPartSize) cursor.offset = start_of_tail(file, *query_.tail);
    const LineSplitter::PartSink write = [&](std::string_view text, bool continues) {
      sink.write({.replica = file.replica, .text = text, .continues = continues, .attempt = file.attempt});
    };

    const bool has_grown = cursor.offset < file.size;
    while (cursor.offset < file.size) {
      const auto bytes =
          node_.require(fmt::format("dd if={} bs=1M skip={} count={} iflag=skip_bytes,count_bytes status=none",
                                    quoted_path(file), cursor.offset, std::min(kPartSize, file.size - cursor.offset)),
                        "read the job's logs");
      if (bytes.empty()) break;
      cursor.offset += bytes.size();
      cursor.splitter.feed(bytes, write);
      cursor.unfinished += bytes;
      cursor.unfinished.erase(0,
                              std::max(cursor.unfinished.rfind('\n') + 1,
                                       cursor.unfinished.size() - std::min(cursor.unfinished.size(), kLongestPreview)));
    }
    if (is_complete) {
      cursor.splitter.finish(write);
    } else if (has_grown && !cursor.unfinished.empty()) {
      preview_safely({.replica = file.replica, .text = cursor.unfinished, .attempt = file.attempt}, sink);
    }
  }

  LoginNode& node_;
  std::string folder_;
  // Its tail applies only to the first read.
  LogQuery query_;
  bool knows_secrets_ = false;
  std::map<std::string, Cursor> cursors_;
};

}  // namespace

std::unique_ptr<LogReader> read_logs(LoginNode& node, const std::string& folder, const LogQuery& query,
                                     Reporter& reporter) {
  warn_of_missing_times(query, reporter);
  return filter_logs(std::make_unique<FileLogReader>(node, folder, query), query);
}

void find_last_output_times(LoginNode& node, const std::string& folder, JobStatus& job) {
  std::map<std::string, std::optional<Time>> times;
  for (const auto& file : list_logs(node, folder)) {
    if (file.size > 0) times[file.replica] = file.change_time;
  }
  for (auto& replica : job.replicas) replica.last_output_time = times[replica.replica.name()];
}

}  // namespace train::slurm
