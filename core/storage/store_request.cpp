#include "core/storage/store_request.hpp"

#include <algorithm>

#include "core/storage/store.hpp"

namespace train {
namespace {

// A listing and a header may differ in an ETag's quotes, and a proxy may mark it as weak.
std::string bare_version(std::string_view version) {
  if (version.starts_with("W/")) version.remove_prefix(2);
  return lower(replace_all(version, "\"", ""));
}

}  // namespace

bool StoreRequest::accepts(const Response& response) const {
  return response.ok() || std::ranges::find(allowed_statuses, response.status) != allowed_statuses.end();
}

const char* StoreRequest::verb() const { return method == "GET" || method == "HEAD" ? "read" : "write"; }

std::vector<int> statuses_of_a_changed_file(const std::string& version) {
  constexpr int kNotFound = 404;
  constexpr int kPreconditionFailed = 412;
  constexpr int kRangeNotSatisfiable = 416;
  if (version.empty()) return {};
  return {kNotFound, kPreconditionFailed, kRangeNotSatisfiable};
}

void check_version(const Response& response, const std::string& header, const std::string& version,
                   const std::string& name) {
  const auto sent = lookup(response.headers, header);
  const bool is_another_version = !version.empty() && !sent.empty() && bare_version(sent) != bare_version(version);
  if (!response.ok() || is_another_version) throw changed_file_error(name, ErrorKind::rejected);
}

std::uint64_t content_length(const Response& response) {
  return static_cast<std::uint64_t>(to_integer(lookup(response.headers, "content-length")).value_or(0));
}

}  // namespace train
