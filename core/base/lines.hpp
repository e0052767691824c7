#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace train {

// Cuts a stream that arrives in arbitrary pieces into lines.
class LineSplitter {
 public:
  using Sink = std::function<void(std::string_view line)>;

  // A line longer than `longest` is passed on in parts, so an endless one cannot fill the memory.
  explicit LineSplitter(std::size_t longest = std::size_t{1} << 20U) : longest_(longest) {}
  void feed(std::string_view bytes, const Sink& sink);
  // Passes on a last line that has no newline.
  void finish(const Sink& sink);
  void discard() { pending_.clear(); }

 private:
  std::size_t longest_;
  std::string pending_;
};

}  // namespace train
