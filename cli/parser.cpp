#include "cli/parser.hpp"

#include <fmt/format.h>
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <functional>

#include "backends/registry.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/flags/flags_file.hpp"
#include "cli/gcloud/local_run.hpp"
#include "cli/targets/choice.hpp"
#include "cli/words.hpp"

namespace train::cli {
namespace {

using OnValue = std::function<void(const std::string& value)>;

constexpr std::string_view kSummary =
    "train runs distributed training jobs on this machine, on Slurm or Kubernetes, or in the cloud.";

// Each call of `on_value` is one occurrence of the flag, in the order of the command line.
CLI::Option* declare_flag(CLI::App& app, const Flag& flag, const OnValue& on_value) {
  auto names = flag.spelling();
  if (flag.shape == Setting::Shape::toggle) names = fmt::format("--{0}{{true}},--no-{0}{{false}}", flag.name);
  if (flag.shape == Setting::Shape::optional_text) names = fmt::format("--{}{{{}}}", flag.name, flag.choices.at(0));
  if (flag.short_name != '\0') names = fmt::format("-{},{}", flag.short_name, names);

  auto* option = flag.needs_value() ? app.add_option(names) : app.add_flag(names);
  return option->each(on_value)->trigger_on_parse();
}

// The subcommand `word` of `parent`, added if need be.
CLI::App& subcommand(CLI::App& parent, const std::string& word) {
  const auto is_word = [&](const CLI::App* app) { return app->get_name() == word; };
  const auto existing = parent.get_subcommands(is_word);
  if (!existing.empty()) return *existing.front();

  auto& added = *parent.add_subcommand(word);
  const auto former_name = former_name_of(word);
  if (!former_name.empty()) added.alias(std::string(former_name));
  return added;
}

// Makes `root` ready to have commands declared under it.
void prepare_root(CLI::App& root) {
  // Subcommands inherit these. The flags are declared on the root, so that they may precede the command.
  root.set_help_flag();
  root.fallthrough();
  root.allow_extras();
  // Once a subcommand is chosen, its siblings' names are ordinary words: a job may be called "list".
  root.require_subcommand(0, 1);
}

// The app of the command `words`, added under `root` if need be.
CLI::App& declare_command(CLI::App& root, const Strings& words) {
  CLI::App* app = &root;
  for (const auto& word : words) app = &subcommand(*app, word);
  return *app;
}

// Whether a command line of `words` can reach any part of `route`. Declaring the others would only slow the start.
bool can_reach(const Strings& words, const Route& route) {
  const auto& first = route.words.front();
  const auto former_name = former_name_of(first);
  return contains(words, first) || (!former_name.empty() && contains(words, former_name));
}

// Null if no backend is chosen, or the choice is itself a mistake.
const Backend* backend_if_chosen(const FlagValues& flags) {
  try {
    const auto name = choose_destination(flags, grammar().flags()).backend;
    return name.empty() ? nullptr : &find_backend(name);
  } catch (const Error&) {
    return nullptr;
  }
}

class CommandLineParser {
 public:
  explicit CommandLineParser(const Strings& arguments) : prepared_(prepare_words(arguments, grammar().flags())) {}

  CommandLine parse() {
    run_cli11();
    result_.route = grammar().find_route(result_.command_words);
    result_.trailing_words = prepared_.trailing_words;

    // Words that fit nowhere are surplus operands after a whole command, and an unknown command before that.
    const auto extras = root_.remaining();
    const bool wants_version = prepared_.starts_with_version || includes(prepared_.flags, kVersion);
    if (!result_.route && !extras.empty() && !wants_version) throw_unknown_command(restore_operand(extras.front()));
    for (const auto& word : extras) result_.operands.push_back(restore_operand(word));

    if (prepared_.unknown_flag) throw_unknown_flag(prepared_.unknown_flag->name);
    if (prepared_.malformed_flag) throw Error(*prepared_.malformed_flag);
    result_.flags = expand_flags_files(flag_values(), grammar().flags());
    return std::move(result_);
  }

 private:
  void run_cli11() {
    prepare_root(root_);
    for (const auto& route : grammar().routes()) {
      if (can_reach(prepared_.words, route)) declare_operands(declare_command(root_, route.words), *route.command);
    }
    track_command_words(root_);
    for (const auto* flag : prepared_.flags) {
      declare_flag(root_, *flag, [this, flag](const std::string& text) { given_.emplace_back(flag, text); });
    }
    try {
      root_.parse(Strings(prepared_.words.rbegin(), prepared_.words.rend()));  // CLI11 takes them from the back
    } catch (const CLI::ParseError& error) {
      throw usage_error(error.what());
    }
  }

  // One option for each, since a list of operands would split the name "[a,b]".
  void declare_operands(CLI::App& app, const Command& command) {
    for (const auto& operand : command.operands) {
      app.add_option(std::string(operand.name))->each([this](const std::string& word) {
        result_.operands.push_back(restore_operand(word));
      });
    }
  }

  void track_command_words(CLI::App& parent) {
    for (auto* app : parent.get_subcommands({})) {
      app->preparse_callback([this, app](std::size_t) {
        // In `train foo status`, status is not the command.
        if (root_.remaining_size() == 0) result_.command_words.push_back(app->get_name());
      });
      track_command_words(*app);
    }
  }

  [[nodiscard]] FlagValues flag_values() const {
    FlagValues values;
    if (prepared_.starts_with_help) values.add(toggle_value(kHelp, true, "help"));
    if (prepared_.starts_with_version) values.add(toggle_value(kVersion, true, "version"));
    for (const auto& [flag, text] : given_) values.add(parse_flag_value(*flag, text, flag->spelling()));
    return values;
  }

  [[noreturn]] void throw_unknown_command(const std::string& word) const {
    // In `train --bakend local submit`, the mistake is not "local".
    const auto& unknown = prepared_.unknown_flag;
    if (unknown && unknown->next_word == word) throw_unknown_flag(unknown->name);
    throw usage_error(fmt::format("unknown command '{}'", word),
                      suggest(word, grammar().words_after(result_.command_words)));
  }

  [[noreturn]] void throw_unknown_flag(const std::string& name) const {
    if (!result_.route) throw unknown_flag(name, grammar().flags().all(), "see `train --help`");

    FlagValues destination;
    for (const auto& [flag, text] : given_) {
      if (flag == &kTarget || flag == &kBackend) destination.add({.flag = flag, .items = {text}});
    }
    const auto& command = *result_.route->command;
    auto advice = fmt::format("see `train {} --help`", command.name);
    if (command.describes_job() && !command.trailing_words.empty())
      advice += "; arguments for your program go after --";
    throw unknown_flag(name, flags_that_apply(command, backend_if_chosen(destination)), advice);
  }

  PreparedWords prepared_;
  CLI::App root_;
  // The flags and their values as CLI11 found them, unchecked.
  std::vector<std::pair<const Flag*, std::string>> given_;
  CommandLine result_;
};

// CLI11's help, with wrapped lines, and with flags and usage written as in the rest of the manual.
class HelpFormatter : public CLI::Formatter {
 public:
  explicit HelpFormatter(std::string usage) : usage_(std::move(usage)) {}

  std::string make_usage(const CLI::App*, std::string) const override { return "\nUsage: " + usage_ + "\n"; }

  std::string make_option(const CLI::Option* option, bool) const override {
    constexpr std::size_t kColumn = 32;
    return help_row(option->get_option_text(), option->get_description(), kColumn);
  }

  // A group such as `target` is listed as its commands.
  std::string make_subcommand(const CLI::App* app) const override { return rows_of(*app, app->get_name()); }

 private:
  static std::string rows_of(const CLI::App& app, const std::string& name) {
    constexpr std::size_t kColumn = 18;
    const auto children = app.get_subcommands({});
    if (children.empty()) return help_row(name, app.get_description(), kColumn);

    std::string rows;
    for (const auto* child : children) rows += rows_of(*child, name + " " + child->get_name());
    return rows;
  }

  std::string usage_;
};

std::string usage_of(const Strings& command_words, const Route* route) {
  Strings parts{"train"};
  append(parts, command_words);
  if (!route) return join(parts, " ") + " COMMAND [flags]";
  return join(parts, " ") + " [flags]" + route->command->synopsis().substr(route->command->name.size());
}

}  // namespace

CommandLine parse_command_line(const Strings& arguments) {
  return CommandLineParser(with_counted_gpu(arguments)).parse();
}

std::string render_help(const Strings& command_words, const HelpPage& page) {
  CLI::App root{std::string(kSummary), "train"};
  root.group("Commands");
  prepare_root(root);
  for (const auto& route : grammar().routes()) {
    declare_command(root, route.words).description(std::string(route.command->summary));
    // The overview's footer sums up gcloud's commands. A group with no name is left out of the list.
    if (route.dialect != &native_dialect()) subcommand(root, route.words.front()).group("");
  }

  auto& app = declare_command(root, command_words);
  for (const auto* flag : page.flags) {
    declare_flag(app, *flag, [](const std::string&) {})
        ->group(std::string(flag->group.title))
        ->option_text(synopsis_of(*flag))
        ->description(description_of(*flag));
  }
  app.footer(page.footer);
  app.formatter(std::make_shared<HelpFormatter>(usage_of(command_words, grammar().find_route(command_words))));
  // CLI11 leaves two blank lines between groups.
  return replace_all(trim(app.help()), "\n\n\n", "\n\n") + "\n";
}

}  // namespace train::cli
