#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace train {

// Splits a stream that arrives in arbitrary chunks into lines.
class LineSplitter {
 public:
  using Sink = std::function<void(std::string_view line)>;

  static constexpr std::size_t kDefaultMaxLength = std::size_t{1024} * 1024;

  // A line longer than `max_length` is passed on in parts, so an endless one cannot fill the memory.
  explicit LineSplitter(std::size_t max_length = kDefaultMaxLength) : max_length_(max_length) {}

  // Passes on each line that `bytes` completes, without its newline.
  void feed(std::string_view bytes, const Sink& sink);
  // Passes on a last line that has no newline.
  void finish(const Sink& sink);
  // Drops the unfinished line.
  void discard() { pending_.clear(); }

 private:
  std::size_t max_length_;
  std::string pending_;
};

}  // namespace train
