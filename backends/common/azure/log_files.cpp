#include "backends/common/azure/log_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/log_filter.hpp"
#include "core/base/lines.hpp"
#include "core/http/paging.hpp"

namespace train::azure {
namespace {

class FileReader : public LogReader {
 public:
  FileReader(HttpClient& http, LogQuery query, std::function<std::vector<LogFile>()> list)
      : http_(http), query_(std::move(query)), list_(std::move(list)) {}

  void read(LogSink& sink, bool last) override {
    for (const auto& file : list_()) {
      if (!query_.selects(file.replica)) continue;
      auto& place = places_[file.name];
      const auto deliver = [&](std::string_view line) { sink.write({file.replica, std::nullopt, line}); };
      for (bool more = true; more;) {
        const auto bytes = next_piece(file, place.offset);
        place.offset += bytes.size();
        place.lines.feed(bytes, deliver);
        more = bytes.size() == kPiece;
      }
      if (last) place.lines.finish(deliver);
    }
  }

 private:
  static constexpr std::size_t kPiece = 4 * kMiB;

  struct Place {
    std::uint64_t offset = 0;
    LineSplitter lines;
  };

  std::string next_piece(const LogFile& file, std::uint64_t offset) {
    auto response = http_.send({.url = file.url, .headers = {{"range", byte_range(offset, kPiece)}}});
    if (response.status == 416 || response.status == 404) return {};
    if (!response.ok()) throw reply_error(response, "cannot read the log " + file.name);
    return response.status == 206 ? std::move(response.body)
                                  : response.body.substr(std::min(offset, response.body.size()));
  }

  HttpClient& http_;
  LogQuery query_;
  std::function<std::vector<LogFile>()> list_;
  std::map<std::string, Place> places_;
};

}  // namespace

std::unique_ptr<LogReader> read_log_files(HttpClient& http, const LogQuery& query,
                                          std::function<std::vector<LogFile>()> list) {
  if (query.since) http.reporter().warn("--since has no effect: this service keeps no time for a line");
  return filter_logs(std::make_unique<FileReader>(http, query, std::move(list)), query);
}

}  // namespace train::azure
