#include "core/document/ini.hpp"

#include <ini.h>

#include <mutex>
#include <optional>
#include <utility>

#include "core/base/units.hpp"
#include "core/document/document.hpp"

namespace train {
namespace {

// Makes inih read like Python's configparser, which the clouds' own tools use.
void configure_inih() {
  // By default a line is cut at 200 bytes, and a session token has over 1,000. This holds the largest text file.
  ini_use_stack = false;
  ini_max_line = 4 * kMiB + 3;
  ini_initial_alloc = ini_max_line;
  ini_allow_inline_comments = false;
  // inih would take every indented line for a continuation, even where all the keys of a section are indented.
  ini_allow_multiline = false;
}

// Hands inih one line at a time, to see two things that inih does not report: a line's indentation, and a section
// name of more than 49 bytes, such as those of AWS SSO profiles.
class SectionReader {
 public:
  SectionReader(const std::string& text, std::string section)
      : lines_(split(text, "\n")), wanted_(std::move(section)) {}

  StringMap read() {
    // A line that inih cannot parse is skipped: the file is another tool's, and may hold syntax that we do not need.
    ini_parse_stream(next_line, this, on_setting, this);
    return std::move(settings_);
  }

 private:
  static char* next_line(char* buffer, int size, void* self) {
    auto& reader = *static_cast<SectionReader*>(self);
    if (reader.lines_read_ == reader.lines_.size()) return nullptr;
    const auto& line = reader.lines_[reader.lines_read_];
    ++reader.lines_read_;

    reader.start_line(line);
    const auto length = line.copy(buffer, static_cast<std::size_t>(size) - 1);
    buffer[length] = '\0';
    return buffer;
  }

  static int on_setting(void* self, const char* /*section*/, const char* key, const char* value) {
    constexpr int kContinue = 1;
    static_cast<SectionReader*>(self)->add_setting(key, value);
    return kContinue;
  }

  void start_line(const std::string& line) {
    indent_ = line.find_first_not_of(" \t");
    const bool is_header = indent_ != std::string::npos && line[indent_] == '[';
    if (!is_header) return;
    in_wanted_section_ = trim(cut(line.substr(indent_ + 1), "]").first) == wanted_;
    parent_indent_.reset();
  }

  void add_setting(const std::string& key, const std::string& value) {
    const bool is_nested = parent_indent_ && indent_ > *parent_indent_;
    if (!in_wanted_section_ || is_nested) return;

    settings_.emplace(lower(key), value);
    parent_indent_ = value.empty() ? std::optional(indent_) : std::nullopt;
  }

  Strings lines_;
  std::string wanted_;
  std::size_t lines_read_ = 0;
  bool in_wanted_section_ = false;
  // Of the current line.
  std::size_t indent_ = 0;
  // Of the last key, if it had no value, like AWS's "s3 =".
  std::optional<std::size_t> parent_indent_;
  StringMap settings_;
};

}  // namespace

StringMap read_ini_section(const Path& path, const std::string& section) {
  if (!is_file(path)) return {};

  static std::once_flag configured;
  std::call_once(configured, configure_inih);
  return SectionReader(read_text_file(path), section).read();
}

}  // namespace train
