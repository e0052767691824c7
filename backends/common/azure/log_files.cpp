#include "backends/common/azure/log_files.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "backends/common/azure/log_file_ranges.hpp"
#include "backends/common/log_filter.hpp"
#include "backends/common/log_gaps.hpp"
#include "core/backend/line_joiner.hpp"
#include "core/base/lines.hpp"
#include "core/launcher/log_format.hpp"

namespace train::azure {
namespace {

constexpr std::size_t kChunkSize = 4 * kMiB;
// So much of what has been read is read again, to see that the file is still the same one.
constexpr std::size_t kOverlapSize = 32;

class LogFileReader : public LogReader {
 public:
  LogFileReader(Context& context, LogQuery query, ListLogFiles list_files)
      : context_(context),
        query_(std::move(query)),
        list_files_(std::move(list_files)),
        retries_(context.clock, query_) {}

  void read(LogSink& sink, bool last) override {
    for (auto& [name, cursor] : cursors_) cursor.is_up_to_date = false;
    const auto files = list_files_();
    std::set<std::string> listed;
    for (const auto& file : files) {
      if (!query_.selects(file.replica)) continue;
      listed.insert(file.name);
      cursors_.try_emplace(file.name, Cursor{.replica = file.replica, .starts_at_tail = is_first_read_ && query_.tail});
    }
    is_first_read_ = false;

    for (const auto& file : files) {
      if (listed.contains(file.name)) read_new_lines(file, sink, last);
    }
    // A service lists its own logs only until the program has some.
    for (auto& [name, cursor] : cursors_) {
      if (cursor.replica == kServiceLog) cursor.is_up_to_date = true;
    }
    if (last) give_up(sink, "its file is not found");
  }

  void release_held_lines(LogSink& sink) override { give_up(sink, "it could not be read to its end"); }

 private:
  struct Cursor {
    std::string replica;
    // Its offset is still to be found.
    bool starts_at_tail = false;
    // The latest read got to the end of the file.
    bool is_up_to_date = false;
    std::uint64_t offset = 0;
    // The bytes just before the offset.
    std::string overlap;
    LineSplitter lines{LineSplitter::kDefaultMaxLength};
    // Its own, since another file of the replica may have an unfinished line too.
    LineJoiner joiner;
  };

  // Takes the lines of one file. A replica may have several files, and a line of one must not be taken for the rest of
  // another's.
  struct FileSink : LogSink {
    FileSink(const Cursor& file, const Cursor*& open, LogSink& all) : cursor(file), open_line(open), target(all) {}

    void write(const LogLine& line) override {
      if (open_line && open_line != &cursor) target.write({.replica = cursor.replica});
      open_line = line.continues ? &cursor : nullptr;
      target.write(line);
    }
    void preview(const LogLine& line) override { target.preview(line); }

    const Cursor& cursor;
    const Cursor*& open_line;
    LogSink& target;
  };

  FileSink sink_for(const Cursor& cursor, LogSink& sink) { return {cursor, open_lines_[cursor.replica], sink}; }

  LineSplitter::PartSink writer_for(Cursor& cursor, LogSink& sink) {
    return [&](std::string_view text, bool continues) {
      auto file_sink = sink_for(cursor, sink);
      cursor.joiner.write({.replica = cursor.replica, .text = text, .continues = continues}, file_sink);
    };
  }

  void end_line(Cursor& cursor, LogSink& sink) {
    cursor.lines.finish(writer_for(cursor, sink));
    auto file_sink = sink_for(cursor, sink);
    cursor.joiner.finish(file_sink);
  }

  // A file shows an unfinished line as it is, with no need for a soft break.
  void preview_line(Cursor& cursor, LogSink& sink) {
    auto file_sink = sink_for(cursor, sink);
    auto splitter = cursor.lines;
    std::string unfinished;
    splitter.finish([&](std::string_view text, bool /*continues*/) { unfinished = text; });
    // Zeros are bytes that a share has not written yet.
    unfinished.resize(std::min({unfinished.size(), unfinished.find('\0'), unfinished.find(kSoftBreak.front())}));
    cursor.joiner.preview_with(cursor.replica, unfinished, file_sink);
  }

  void read_new_lines(const LogFile& file, LogSink& sink, bool last) {
    auto& cursor = cursors_.at(file.name);
    if (cursor.starts_at_tail) cursor.offset = offset_of_last_lines(context_.http, file, query_.tail.value_or(0));
    cursor.starts_at_tail = false;

    const auto offset_before = cursor.offset;
    while (!cursor.is_up_to_date) {
      const auto chunk = read_range(context_.http, file, cursor.offset - cursor.overlap.size(), kChunkSize);
      if (chunk) {
        take_chunk(*chunk, cursor, sink);
      } else if (!last || !retries_.wait()) {
        // While the job runs, the file may not be written yet, and the next read asks again.
        return;
      }
    }
    if (last) {
      end_line(cursor, sink);
    } else if (cursor.offset != offset_before) {
      preview_line(cursor, sink);
    }
  }

  void take_chunk(std::string_view chunk, Cursor& cursor, LogSink& sink) {
    if (!chunk.starts_with(cursor.overlap)) {
      end_line(cursor, sink);
      cursor.offset = 0;
      cursor.overlap.clear();
      sink.flush();
      report_log_gap(context_.reporter, {cursor.replica}, "its file was replaced, and is read again from its start");
      return;
    }

    const auto fresh = chunk.substr(cursor.overlap.size());
    cursor.offset += fresh.size();
    cursor.is_up_to_date = chunk.size() < kChunkSize;
    cursor.overlap = chunk.substr(chunk.size() - std::min(chunk.size(), kOverlapSize));
    // A file on a share can grow before its new bytes are written, which until then read as zeros.
    if (cursor.overlap.find('\0') != std::string::npos) cursor.overlap.clear();
    cursor.lines.feed(fresh, writer_for(cursor, sink));
  }

  // Ends every unfinished line, and warns of the files that were not read to their end.
  void give_up(LogSink& sink, std::string_view cause) {
    Strings replicas;
    for (auto& [name, cursor] : cursors_) {
      end_line(cursor, sink);
      if (!cursor.is_up_to_date && !contains(replicas, cursor.replica)) replicas.push_back(cursor.replica);
    }
    sink.flush();
    report_log_gap(context_.reporter, replicas, cause);
  }

  Context& context_;
  LogQuery query_;
  ListLogFiles list_files_;
  NotFoundRetries retries_;
  bool is_first_read_ = true;
  // By file name.
  std::map<std::string, Cursor> cursors_;
  // By replica: the file of which a very long line has been delivered in part, or null.
  std::map<std::string, const Cursor*> open_lines_;
};

class LogEndReader : public LogReader {
 public:
  LogEndReader(HttpClient& http, ListLogFiles list_files) : http_(http), list_files_(std::move(list_files)) {}

  void read(LogSink& sink, bool /*last*/) override {
    constexpr std::size_t kEndSize = 128 * kKiB;
    for (const auto& file : list_files_()) {
      const auto deliver = [&](std::string_view line) { sink.write({.replica = file.replica, .text = line}); };
      LineSplitter lines;
      auto offset = offset_of_last_bytes(http_, file, kEndSize);
      while (true) {
        const auto chunk = read_range(http_, file, offset, kChunkSize).value_or("");
        offset += chunk.size();
        lines.feed(chunk, deliver);
        if (chunk.size() < kChunkSize) break;
      }
      lines.finish(deliver);
    }
  }

 private:
  HttpClient& http_;
  ListLogFiles list_files_;
};

}  // namespace

std::unique_ptr<LogReader> read_log_files(Context& context, const LogQuery& query, ListLogFiles list_files) {
  warn_of_missing_times(query, context.reporter);
  return filter_logs(std::make_unique<LogFileReader>(context, query, std::move(list_files)), query);
}

std::unique_ptr<LogReader> read_log_file_ends(Context& context, ListLogFiles list_files) {
  return std::make_unique<LogEndReader>(context.http, std::move(list_files));
}

std::string replica_at(const JobStatus& job, bool is_parameter_server, std::int64_t position) {
  Strings replicas;
  for (const auto& each : job.replicas) {
    if ((each.replica.role == RoleKind::ps) == is_parameter_server) replicas.push_back(each.replica.name());
  }
  if (position < 0 || position >= std::ssize(replicas)) return kServiceLog;
  return replicas[static_cast<std::size_t>(position)];
}

}  // namespace train::azure
