#include "backends/common/azure/log_file_ranges.hpp"

#include <algorithm>
#include <utility>

#include "core/backend/line_joiner.hpp"
#include "core/http/byte_range.hpp"

namespace train::azure {
namespace {

constexpr int kPartialContent = 206;
constexpr int kRangeNotSatisfiable = 416;

Response request_range(HttpClient& http, const LogFile& file, std::uint64_t offset, std::size_t size) {
  auto response = http.send({.url = file.url, .headers = {{"range", byte_range(offset, size)}}});
  const bool has_no_such_bytes = response.status == 404 || response.status == kRangeNotSatisfiable;
  if (!response.ok() && !has_no_such_bytes) throw reply_error(response, "cannot read the log " + file.name);
  return response;
}

// Content-Range is "bytes FIRST-LAST/SIZE".
std::uint64_t size_of_file(HttpClient& http, const LogFile& file) {
  const auto response = request_range(http, file, 0, 1);
  const auto size = to_integer(cut(lookup(response.headers, "content-range"), "/").second);
  return static_cast<std::uint64_t>(std::max<std::int64_t>(size.value_or(0), 0));
}

}  // namespace

std::optional<std::string> read_range(HttpClient& http, const LogFile& file, std::uint64_t offset, std::size_t size) {
  auto response = request_range(http, file, offset, size);
  if (response.status == 404) return std::nullopt;
  if (response.status == kRangeNotSatisfiable) return "";
  if (response.status == kPartialContent) return std::move(response.body);

  // The server has ignored the range, and sent the whole file.
  return offset < response.body.size() ? response.body.substr(offset, size) : "";
}

std::uint64_t offset_of_last_bytes(HttpClient& http, const LogFile& file, std::uint64_t bytes) {
  const auto size = size_of_file(http, file);
  return size - std::min(size, bytes);
}

std::uint64_t offset_of_last_lines(HttpClient& http, const LogFile& file, int lines) {
  constexpr std::uint64_t kLongestStep = 4 * kMiB;
  std::uint64_t step = 32 * kKiB;
  std::int64_t newlines = 0;

  // What is left at the start of the file is read by the caller anyway.
  auto end = size_of_file(http, file);
  while (end > step) {
    const auto start = end - step;
    const auto chunk = read_range(http, file, start, step).value_or("");
    for (auto position = chunk.size(); position > 0; --position) {
      const bool ends_line =
          chunk[position - 1] == '\n' && !ends_in_soft_break(std::string_view(chunk).substr(0, position - 1));
      if (ends_line) ++newlines;
      if (newlines > lines) return start + position;
    }
    end = start;
    step = std::min(2 * step, kLongestStep);
  }
  return 0;
}

}  // namespace train::azure
