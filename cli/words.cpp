#include "cli/words.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/flags/typos.hpp"
#include "cli/gcloud/dialect.hpp"

namespace train::cli {
namespace {

// CLI11 takes "++" for the end of a subcommand. A NUL, which no real argument has, hides it.
constexpr std::string_view kTerminator = "++";
constexpr std::string_view kHiddenTerminator{"\0++", 3};

// --{name} is the value of a --param-format.
bool looks_like_long_flag(const std::string& word) { return word.starts_with("--") && !word.starts_with("--{"); }

class WordPreparer {
 public:
  WordPreparer(Strings arguments, const FlagTable& table) : arguments_(std::move(arguments)), table_(table) {}

  PreparedWords prepare() {
    const auto separator = std::ranges::find(arguments_, "--");
    if (separator != arguments_.end()) {
      prepared_.trailing_words = Strings(separator + 1, arguments_.end());
      arguments_.erase(separator, arguments_.end());
    }

    while (has_next()) {
      const auto word = take_next();
      refuse_pasted_dash(word);
      if (word.starts_with("--")) {
        add_long_flag(word);
      } else if (word.starts_with('-') && word.size() > 1) {
        add_short_flag(word);
      } else {
        add_plain_word(word);
      }
    }
    return std::move(prepared_);
  }

 private:
  [[nodiscard]] bool has_next() const { return next_ < arguments_.size(); }
  std::string take_next() { return arguments_[next_++]; }

  // help, version, alpha and beta stand in front of a command, and are no part of its name.
  void add_plain_word(const std::string& word) {
    if (!command_has_begun_) {
      if (word == "help") prepared_.starts_with_help = true;
      if (word == "version") prepared_.starts_with_version = true;
      if (word == "help" || word == "version" || is_release_track(word)) return;
    }
    command_has_begun_ = true;
    prepared_.words.emplace_back(word == kTerminator ? kHiddenTerminator : word);
  }

  void add_long_flag(const std::string& word) {
    const auto [spelling, value] = cut(word, "=");
    const auto* flag = table_.find(spelling.substr(2)).flag;
    const bool has_value = contains(word, "=");
    if (flag) {
      add_flag(*flag, spelling, has_value ? std::optional(value) : std::nullopt);
    } else if (!prepared_.unknown_flag) {
      prepared_.unknown_flag = {spelling.substr(2), !has_value && has_next() ? arguments_[next_] : ""};
    }
  }

  // -n x, -nx or -n=x.
  void add_short_flag(const std::string& word) {
    const auto spelling = cut(word, "=").first;
    const auto* flag = table_.find_short(word[1]);
    const auto attached = word.substr(2);
    // -nodes is a --nodes that has lost a dash, not the namespace "odes".
    const bool is_long_name = table_.find(spelling.substr(1)).flag != nullptr;
    if (!flag || is_long_name || (!attached.empty() && !flag->needs_value())) {
      const bool is_kubectls = spelling == "-it" || spelling == "-ti";
      keep_mistake(usage_error("unknown flag " + spelling,
                               is_kubectls
                                   ? "leave it out: `train exec` uses a terminal whenever there is one"
                                   : "flags start with two dashes, and arguments for your program go after --"));
    } else if (attached.empty()) {
      add_flag(*flag, word, std::nullopt);
    } else {
      add_flag(*flag, word.substr(0, 2), attached.starts_with('=') ? attached.substr(1) : attached);
    }
  }

  void add_flag(const Flag& flag, const std::string& spelling, const std::optional<std::string>& attached_value) {
    if (!includes(prepared_.flags, flag)) prepared_.flags.push_back(&flag);

    if (flag.needs_value()) {
      add_flag_with_value(flag, spelling, attached_value);
    } else if (!attached_value) {
      prepared_.words.push_back(spelling);
    } else if (flag.shape == Setting::Shape::toggle) {
      // CLI11 would accept --wait=true.
      keep_mistake(usage_error(spelling + " takes no value", fmt::format("write --{0} or --no-{0}", flag.name)));
    } else if (attached_value->empty()) {
      // CLI11 would read --dry-run= as --dry-run.
      keep_mistake(usage_error("the value is empty", "is a shell variable unset?").at(spelling));
    } else {
      prepared_.words.push_back(spelling + "=" + *attached_value);
    }
  }

  // The value always becomes a word of its own. Given --flag=, CLI11 would take the next word instead of nothing.
  void add_flag_with_value(const Flag& flag, const std::string& spelling,
                           const std::optional<std::string>& attached_value) {
    if (attached_value) {
      append(prepared_.words, {spelling, *attached_value});
    } else if (has_next() && !looks_like_long_flag(arguments_[next_])) {
      append(prepared_.words, {spelling, take_next()});
    } else {
      // CLI11 would take the --wait of `--job-dir $UNSET --wait` for the job dir.
      keep_mistake(usage_error(
          flag.spelling() + " needs a value",
          fmt::format("is a shell variable unset? A value that starts with -- is written {}=VALUE", flag.spelling())));
    }
  }

  void keep_mistake(const Error& error) {
    if (!prepared_.malformed_flag) prepared_.malformed_flag = error;
  }

  Strings arguments_;
  const FlagTable& table_;
  std::size_t next_ = 0;
  bool command_has_begun_ = false;
  PreparedWords prepared_;
};

}  // namespace

PreparedWords prepare_words(const Strings& arguments, const FlagTable& table) {
  return WordPreparer(arguments, table).prepare();
}

std::string restore_operand(std::string word) {
  return word == kHiddenTerminator ? std::string(kTerminator) : std::move(word);
}

}  // namespace train::cli
