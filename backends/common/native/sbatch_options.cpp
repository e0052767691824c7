#include "backends/common/native/sbatch_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/base/error.hpp"
#include "core/base/key_like.hpp"

namespace train {
namespace {

constexpr std::string_view kDirective = "#SBATCH";

// clang-format off
const Strings kOptionsWithValue{
    "account", "acctg-freq", "array", "batch", "bb", "bbf", "begin", "chdir", "cluster-constraint", "clusters",
    "comment", "constraint", "container", "container-id", "container-env", "container-image", "container-mounts",
    "container-name", "container-save",
    "container-workdir", "core-spec", "cores-per-socket", "cpu-freq", "cpus-per-gpu", "cpus-per-task", "deadline",
    "delay-boot", "dependency", "distribution", "error", "exclude", "export", "export-file", "extra",
    "extra-node-info", "gid", "gpu-bind", "gpu-freq", "gpus", "gpus-per-node", "gpus-per-socket", "gpus-per-task",
    "gres", "gres-flags", "hint", "input", "job-name", "kill-on-invalid-dep", "licenses", "mail-type", "mail-user",
    "mcs-label", "mem", "mem-bind", "mem-per-cpu", "mem-per-gpu", "mincpus", "network", "nodefile", "nodelist",
    "nodes", "ntasks", "ntasks-per-core", "ntasks-per-gpu", "ntasks-per-node", "ntasks-per-socket", "open-mode",
    "output", "partition", "power", "prefer", "priority", "profile", "qos", "reservation", "segment", "signal",
    "sockets-per-node", "switches", "thread-spec", "threads-per-core", "time", "time-min", "tmp", "tres-bind",
    "tres-per-task", "uid", "wait-all-nodes", "wckey", "wrap"};
// Some of these may have a value, but only after "=".
const Strings kOptionsWithoutValue{
    "container-entrypoint", "container-mount-home", "container-readonly", "container-remap-root", "container-writable",
    "no-container-entrypoint", "no-container-mount-home", "no-container-remap-root",
    "contiguous", "exclusive", "get-user-env", "hold", "ignore-pbs", "nice", "no-kill", "no-requeue",
    "oom-kill-step", "overcommit", "oversubscribe", "parsable", "propagate", "quiet", "reboot", "requeue",
    "resv-ports", "spread-job", "stepmgr", "test-only", "use-min-nodes", "verbose", "wait"};
const std::map<char, std::string> kShortOptions{
    {'A', "account"}, {'a', "array"}, {'B', "extra-node-info"}, {'b', "begin"}, {'C', "constraint"},
    {'c', "cpus-per-task"}, {'D', "chdir"}, {'d', "dependency"}, {'e', "error"}, {'F', "nodefile"}, {'G', "gpus"},
    {'H', "hold"}, {'i', "input"}, {'J', "job-name"}, {'k', "no-kill"}, {'L', "licenses"}, {'M', "clusters"},
    {'m', "distribution"}, {'N', "nodes"}, {'n', "ntasks"}, {'O', "overcommit"}, {'o', "output"}, {'p', "partition"},
    {'Q', "quiet"}, {'q', "qos"}, {'S', "core-spec"}, {'s', "oversubscribe"}, {'t', "time"}, {'v', "verbose"},
    {'W', "wait"}, {'w', "nodelist"}, {'x', "exclude"}};
const StringMap kFormerOptionNames{{"tasks-per-node", "ntasks-per-node"}, {"workdir", "chdir"}, {"cluster", "clusters"}};
// clang-format on

bool is_sbatch_line(const std::string& line) { return line.starts_with(kDirective); }
bool is_command_line(const std::string& line) { return !trim(line).empty() && !trim(line).starts_with('#'); }

// Quotes group words, a backslash protects the next character, and a bare # starts a comment.
Strings split_directive(std::string_view text) {
  Strings words;
  bool is_in_word = false;
  char quote = '\0';
  for (std::size_t at = 0; at < text.size(); ++at) {
    char c = text[at];
    if (quote == '\0' && c == '#') break;
    if (quote == '\0' && (c == ' ' || c == '\t')) {
      is_in_word = false;
      continue;
    }
    if (!is_in_word) words.emplace_back();
    is_in_word = true;

    if (c == quote) {
      quote = '\0';
    } else if (quote == '\0' && (c == '"' || c == '\'')) {
      quote = c;
    } else {
      if (c == '\\' && at + 1 < text.size()) c = text[++at];
      words.back() += c;
    }
  }
  if (quote != '\0') throw usage_error("a quote is not closed");
  return words;
}

// As with getopt, any start of a name will do if no other name has it.
std::string full_option_name(const std::string& start) {
  if (kFormerOptionNames.contains(start)) return kFormerOptionNames.at(start);
  auto candidates = sbatch_option_names();
  if (contains(candidates, start)) return start;

  std::erase_if(candidates, [&](const std::string& name) { return !name.starts_with(start); });
  if (candidates.size() == 1) return candidates.front();
  const auto shown = may_be_key(start) ? "" : " --" + start;
  if (!candidates.empty()) throw usage_error("ambiguous option" + shown, "it may be " + join_first(candidates));
  const auto meant = nearest(start, sbatch_option_names());
  throw usage_error("unknown option" + shown, meant ? fmt::format("did you mean --{}?", *meant) : "");
}

struct SbatchOption {
  std::string name;
  std::optional<std::string> value;
};

SbatchOption parse_option_word(const std::string& word) {
  if (word == "hetjob" || word == "packjob") {
    throw usage_error("this is a heterogeneous job", "describe its parts as roles in a job file");
  }
  if (word.starts_with("--")) {
    const auto name_and_value = split_once(word.substr(2), "=");
    if (!name_and_value) return {.name = full_option_name(word.substr(2))};
    return {.name = full_option_name(name_and_value->first), .value = name_and_value->second};
  }

  const bool is_short = word.size() > 1 && word.starts_with('-') && kShortOptions.contains(word[1]);
  if (!is_short) {
    const bool has_typographic_dash = word.starts_with("\u2013") || word.starts_with("\u2014");
    throw usage_error(may_be_key(word) ? "expected an option" : fmt::format("'{}' is not an option of sbatch", word),
                      has_typographic_dash ? "replace its dash, probably pasted from a web page, with --" : "");
  }
  if (word.size() == 2) return {.name = kShortOptions.at(word[1])};
  return {.name = kShortOptions.at(word[1]), .value = word.substr(2)};
}

void add_directive(const std::string& line, int number, Value& options) {
  if (contains(line, "\u00a0")) {
    throw usage_error("there is a no-break space here, probably pasted from a web page",
                      "replace it with a plain space");
  }
  const auto words = split_directive(std::string_view(line).substr(kDirective.size()));
  for (std::size_t index = 0; index < words.size(); ++index) {
    auto [name, text] = parse_option_word(words[index]);
    if (!text && contains(kOptionsWithValue, name)) {
      if (++index == words.size()) throw usage_error(fmt::format("--{} needs a value", name));
      text = words[index];
    }
    Value value = text.value_or("yes");
    value.set_line(number);
    options.set("--" + name, std::move(value));
  }
}

}  // namespace

const Strings& sbatch_option_names() {
  static const auto kAll = [] {
    auto names = kOptionsWithValue;
    append(names, kOptionsWithoutValue);
    return names;
  }();
  return kAll;
}

bool takes_value(const std::string& option) { return contains(kOptionsWithValue, option.substr(2)); }

bool has_sbatch_options(const std::string& text) {
  if (!contains(text, kDirective)) return false;
  const auto lines = split(text, "\n");
  return std::ranges::find_if(lines, is_sbatch_line) < std::ranges::find_if(lines, is_command_line);
}

Value parse_sbatch_options(const std::string& text, const std::string& origin) {
  Value options = Map();
  int number = 0;
  for (const auto& line : split(text, "\n")) {
    ++number;
    if (is_command_line(line)) break;
    try {
      if (is_sbatch_line(line)) add_directive(line, number, options);
    } catch (const Error& error) {
      throw error.at(fmt::format("{}:{}", origin, number));
    }
  }
  return options;
}

std::vector<int> late_sbatch_lines(const std::string& text) {
  std::vector<int> numbers;
  bool follows_command = false;
  int number = 0;
  for (const auto& line : split(text, "\n")) {
    ++number;
    follows_command = follows_command || is_command_line(line);
    if (follows_command && is_sbatch_line(line)) numbers.push_back(number);
  }
  return numbers;
}

}  // namespace train
