#include "cli/job/env_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/key_like.hpp"
#include "core/spec/job_size.hpp"
#include "core/spec/names.hpp"

namespace train::cli {
namespace {

class EnvFileReader {
 public:
  explicit EnvFileReader(std::string_view text) : lines_(split(text, "\n")) {}

  StringMap read(const std::string& origin) {
    for (; current_ < lines_.size(); ++current_) {
      const auto line = trim(lines_[current_]);
      if (line.empty() || line.starts_with('#')) continue;

      const auto line_number = current_ + 1;
      try {
        read_assignment();
      } catch (const Error& error) {
        throw error.at(fmt::format("{}:{}", origin, line_number));
      }
    }
    return std::move(variables_);
  }

 private:
  void read_assignment() {
    const auto parts = split_once(lines_[current_], "=");
    if (!parts) {
      throw usage_error("expected NAME=VALUE",
                        "quote a value of several lines; to pass a variable of this shell, use --secret NAME");
    }

    constexpr std::string_view kExport = "export ";
    auto name = trim(parts->first);
    if (name.starts_with(kExport)) name = trim(name.substr(kExport.size()));
    check_name(name);

    auto value = read_value(parts->second);
    if (variables_.contains(name)) {
      throw usage_error(may_be_key(name) ? "duplicate variable" : "duplicate variable " + name,
                        "keep one of the two lines");
    }
    if (variables_.size() == kMaxVariables) {
      throw usage_error(fmt::format("the file has more than the limit of {} variables", kMaxVariables));
    }
    variables_[name] = std::move(value);
  }

  // The errors do not quote the name, which may be a line of a pasted key.
  static void check_name(const std::string& name) {
    if (contains(name, "\u00a0")) {
      throw usage_error("the name has a no-break space, probably pasted from a web page", "use a plain space");
    }
    if (!is_variable_name(name)) {
      throw usage_error("the text before = is not a variable name",
                        "use letters, digits and _; quote a value of several lines");
    }
  }

  std::string read_value(const std::string& after_equals) {
    const auto text = after_equals.substr(std::min(after_equals.find_first_not_of(" \t"), after_equals.size()));
    if (text.starts_with('"') || text.starts_with('\'')) return read_quoted(text);
    if (text.starts_with("\u201c") || text.starts_with("\u2018")) {
      throw usage_error("the value opens with a curly quote", "type a straight quote instead");
    }
    // As in a shell, a # starts a comment only after a blank.
    const auto comment = std::min(after_equals.find(" #"), after_equals.find("\t#"));
    return trim(after_equals.substr(0, comment));
  }

  // `text` starts with its opening quote. The value may continue on the next lines.
  std::string read_quoted(std::string text) {
    const char quote = text[0];
    std::string value;
    for (std::size_t at = 1;; ++at) {
      if (at == text.size()) text += "\n" + next_line();
      if (text[at] == quote) {
        const auto rest = trim(std::string_view(text).substr(at + 1));
        if (!rest.empty() && !rest.starts_with('#')) throw usage_error("text follows the closing quote");
        return value;
      }
      // The characters that a backslash escapes between a shell's double quotes.
      const bool is_escape =
          quote == '"' && text[at] == '\\' && at + 1 < text.size() && contains("\"\\$`", text.substr(at + 1, 1));
      if (is_escape) ++at;
      value += text[at];
    }
  }

  const std::string& next_line() {
    ++current_;
    if (current_ == lines_.size()) throw usage_error("a quote is not closed");
    return lines_[current_];
  }

  Strings lines_;
  std::size_t current_ = 0;
  StringMap variables_;
};

}  // namespace

StringMap parse_env_file(std::string_view text, const std::string& origin) { return EnvFileReader(text).read(origin); }

}  // namespace train::cli
