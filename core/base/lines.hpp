#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace train {

// Splits a stream that arrives in arbitrary chunks into lines.
//
// A line longer than `max_length` is passed on in parts, so an endless one cannot fill the memory. Together the parts
// are exactly the line. No secret or character spans two of them, so each can be redacted by itself.
class LineSplitter {
 public:
  // `continues` is true for each part of a line but the last, which may be empty.
  using PartSink = std::function<void(std::string_view text, bool continues)>;
  // For a reader to which the parts of a line are as good as lines.
  using Sink = std::function<void(std::string_view line)>;

  static constexpr std::size_t kDefaultMaxLength = std::size_t{1024} * 1024;

  explicit LineSplitter(std::size_t max_length = kDefaultMaxLength) : max_length_(max_length) {}

  // Passes on each line that `bytes` completes, without its newline.
  void feed(std::string_view bytes, const PartSink& sink);
  void feed(std::string_view bytes, const Sink& sink);
  // Passes on a last line that has no newline.
  void finish(const PartSink& sink);
  void finish(const Sink& sink);
  // Drops the unfinished line.
  void discard();

 private:
  void pass_on_part(const PartSink& sink);

  std::size_t max_length_;
  std::string pending_;
  // Parts of the unfinished line have been passed on.
  bool has_open_line_ = false;
};

}  // namespace train
