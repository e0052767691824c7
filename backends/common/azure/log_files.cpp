#include "backends/common/azure/log_files.hpp"

#include <map>
#include <utility>

#include "backends/common/log_filter.hpp"
#include "core/base/lines.hpp"
#include "core/http/byte_range.hpp"
#include "core/http/paging.hpp"

namespace train::azure {
namespace {

constexpr std::size_t kChunkSize = 4 * kMiB;

// The bytes of `file` from `offset` on. Empty if it has no more.
std::string read_chunk(HttpClient& http, const LogFile& file, std::uint64_t offset) {
  constexpr int kPartialContent = 206;
  constexpr int kRangeNotSatisfiable = 416;

  auto response = http.send({.url = file.url, .headers = {{"range", byte_range(offset, kChunkSize)}}});
  // Nothing new has been written, or nothing at all yet. The next read asks again.
  if (response.status == 404 || response.status == kRangeNotSatisfiable) return {};
  if (!response.ok()) throw reply_error(response, "cannot read the log " + file.name);
  if (response.status == kPartialContent) return std::move(response.body);

  // The server has ignored the range, and sent the whole file.
  if (offset >= response.body.size()) return {};
  return response.body.substr(offset);
}

class LogFileReader : public LogReader {
 public:
  LogFileReader(HttpClient& http, LogQuery query, ListLogFiles list_files)
      : http_(http), query_(std::move(query)), list_files_(std::move(list_files)) {}

  void read(LogSink& sink, bool last) override {
    for (const auto& file : list_files_()) {
      if (query_.selects(file.replica)) read_new_lines(file, sink, last);
    }
  }

 private:
  struct Cursor {
    std::uint64_t offset = 0;
    LineSplitter lines;
  };

  void read_new_lines(const LogFile& file, LogSink& sink, bool last) {
    auto& cursor = cursors_[file.name];
    const auto deliver = [&](std::string_view line) { sink.write({.replica = file.replica, .text = line}); };

    while (true) {
      const auto chunk = read_chunk(http_, file, cursor.offset);
      cursor.offset += chunk.size();
      cursor.lines.feed(chunk, deliver);
      if (chunk.size() != kChunkSize) break;
    }
    if (last) cursor.lines.finish(deliver);
  }

  HttpClient& http_;
  LogQuery query_;
  ListLogFiles list_files_;
  // By file name.
  std::map<std::string, Cursor> cursors_;
};

}  // namespace

std::unique_ptr<LogReader> read_log_files(Context& context, const LogQuery& query, ListLogFiles list_files) {
  if (query.since) context.reporter.warn("--since has no effect: this service's logs have no timestamps");
  return filter_logs(std::make_unique<LogFileReader>(context.http, query, std::move(list_files)), query);
}

std::string replica_at(const Strings& replicas, std::int64_t position) {
  if (position < 0 || position >= std::ssize(replicas)) return kServiceLog;
  return replicas[static_cast<std::size_t>(position)];
}

}  // namespace train::azure
