#include "backends/common/kubernetes/logs/whole_tail.hpp"

#include <algorithm>
#include <vector>

#include "core/backend/line_joiner.hpp"
#include "core/http/url.hpp"

namespace train::k8s {
namespace {

// For each of the node's last lines, whether it ends one of the program's. Empty if they cannot be read.
std::vector<bool> read_line_ends(Api& api, const ContainerLog& log, std::int64_t lines) {
  std::vector<bool> ends;
  LineSplitter splitter;
  const LineSplitter::PartSink on_part = [&](std::string_view text, bool continues) {
    if (!continues) ends.push_back(!ends_in_soft_break(text));
  };
  const auto query = for_run(log, {{"container", log.container}, {"tailLines", std::to_string(lines)}});
  try {
    const auto response = api.send({.url = with_query(log_path(api, log), query),
                                    .on_body = [&](std::string_view bytes) { splitter.feed(bytes, on_part); }});
    if (!response.ok()) return {};
  } catch (const Error& error) {
    if (!error.is_from_service()) throw;
    return {};
  }
  splitter.finish(on_part);
  return ends;
}

}  // namespace

LogQuery with_whole_tail(Api& api, const ContainerLog& log, LogQuery query) {
  constexpr std::int64_t kGrowth = 16;
  constexpr std::int64_t kMorePiecesThanAnyLog = 10'000'000;
  if (!query.tail || *query.tail == 0 || !log.has_start_line) return query;

  const int wanted = *query.tail;
  for (auto asked = std::int64_t{wanted} + 1; asked < kMorePiecesThanAnyLog; asked *= kGrowth) {
    const auto ends = read_line_ends(api, log, asked);
    // The last piece is part of a line, whether or not it ends it.
    int lines = 1;
    int pieces = 1;
    for (; pieces < std::ssize(ends); ++pieces) {
      if (ends[ends.size() - 1 - static_cast<std::size_t>(pieces)]) ++lines;
      if (lines > wanted) break;
    }
    query.tail = std::max(pieces, *query.tail);
    if (lines > wanted || std::ssize(ends) < asked) break;
  }
  return query;
}

}  // namespace train::k8s
