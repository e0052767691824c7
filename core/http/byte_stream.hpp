#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

namespace train {

// A connection that no longer speaks HTTP. Nothing blocks, and a broken connection throws ConnectionError.
class ByteStream {
 public:
  virtual ~ByteStream() = default;

  // How many bytes were read, and 0 at the end. Nothing if none have arrived.
  virtual std::optional<std::size_t> read(std::span<char> buffer) = 0;
  // How many of `bytes` were taken. If none were, the next write must start with the same bytes.
  virtual std::size_t write(std::string_view bytes) = 0;
  // For poll(2). TLS may hold bytes that it does not show, so poll only after a `read` that found none.
  [[nodiscard]] virtual int descriptor() const = 0;
};

}  // namespace train
