#include "core/http/byte_range.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/base/error.hpp"

namespace train {

std::string byte_range(std::uint64_t offset, std::size_t size) {
  return fmt::format("bytes={}-{}", offset, offset + size - 1);
}

std::string ranged_body(Response response, std::uint64_t offset, std::size_t size, const std::string& name) {
  // A server may ignore the range of a file that is still growing, and send it all.
  const bool is_whole_file = response.status == 200 && response.body.size() > size;
  if (is_whole_file && offset + size <= response.body.size()) return response.body.substr(offset, size);

  if (response.body.size() != size) {
    throw Error(ErrorKind::rejected, name + " changed while it was being read", "try again");
  }
  return std::move(response.body);
}

}  // namespace train
