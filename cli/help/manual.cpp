#include "cli/help/manual.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/registry.hpp"
#include "cli/help/help_page.hpp"

namespace train::cli {
namespace {

std::string roff(std::string_view text) {
  return "\\&" + replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "\n", "\n\\&");
}

std::string row(const Strings& cells) {
  std::string line = "|";
  for (const auto& cell : cells) line += " " + replace_all(cell, "|", "\\|") + " |";
  return line + "\n";
}

std::string table_head(const Strings& titles) {
  return row(titles) + "|" + join(Strings(titles.size(), "---|"), "") + "\n";
}

bool takes_group(const Command& command, Group group) {
  return std::ranges::all_of(flags(), [&](const Flag& flag) { return flag.group != group || command.takes(flag); });
}

std::string commands_that(const std::function<bool(const Command&)>& take) {
  Strings names;
  for (const auto& command : commands()) {
    if (take(command)) names.emplace_back(command.name);
  }
  return names.size() == commands().size() ? "every command" : join(names, ", ");
}

// The flags by group, each group led by the commands that take all of it.
std::string flag_sections(
    const std::function<std::string(std::string_view title, const std::string& takers)>& heading,
    const std::function<std::string(const std::string& synopsis, const std::string& meaning)>& entry) {
  std::map<Group, std::string> sections;
  for (const auto& flag : flags()) {
    auto& section = sections[flag.group];
    if (section.empty())
      section = heading(title_of(flag.group),
                        commands_that([&](const Command& command) { return takes_group(command, flag.group); }));
    const auto others =
        commands_that([&](const Command& command) { return command.takes(flag) && !takes_group(command, flag.group); });
    section += entry(synopsis_of(flag.setting), description_of(flag) + (others.empty() ? "" : ". Also for " + others));
  }
  std::string text;
  for (const auto& [group, section] : sections) text += section;
  return text;
}

std::string support_tables() {
  Strings titles{""};
  auto checks = table_head({"Backend", "Submits", "Checked against"});
  for (const auto* backend : backends()) {
    const auto& info = backend->info();
    titles.push_back(info.name);
    checks += row({fmt::format("[{0}](backends/{0}.md)", info.name), info.summary, info.checked_against});
  }
  auto table = table_head(titles);
  for (const auto& feature : features()) {
    Strings cells{std::string(feature.title)};
    for (const auto* backend : backends()) {
      const auto [support, remark] = capability(backend->info().capabilities, feature.feature);
      cells.push_back(support == Support::refused   ? "no"
                      : support == Support::ignored ? "ignored"
                      : remark.empty()              ? "yes"
                                                    : "yes: " + remark);
    }
    table += row(cells);
  }
  return checks +
         "\nNone was run against a real cloud. Below, \"no\" is refused with exit code 2, and \"ignored\" is a "
         "warning, or an error with `--strict`.\n\n" +
         table;
}

}  // namespace

std::string man_page() {
  auto page = fmt::format(
      ".TH TRAIN 1 \"\" \"train {}\"\n.SH NAME\ntrain \\- submit distributed training jobs\n.SH SYNOPSIS\n.B train\n"
      "COMMAND [flags] [\\-\\- ARGS]\n.SH COMMANDS\n",
      version());
  for (const auto& command : commands()) {
    page += fmt::format(".TP\n.B {}\n{}.\n", roff(trim(fmt::format("{} {}", command.name, command.operands))),
                        roff(command.summary));
    if (!command.examples.empty()) page += fmt::format(".IP\n.nf\n{}\n.fi\n", roff(trim(command.examples)));
  }
  page += ".SH BACKENDS\n";
  for (const auto* backend : backends())
    page += fmt::format(".TP\n.B {}\n{}\n", roff(backend->info().name), roff(backend->info().summary));
  page += ".SH OPTIONS\n" +
          flag_sections([](std::string_view title,
                           const std::string& takers) { return fmt::format(".SS {}\nFor {}.\n", title, takers); },
                        [](const std::string& synopsis, const std::string& meaning) {
                          return fmt::format(".TP\n.B {}\n{}\n", roff(synopsis), roff(meaning));
                        });
  return page + R"(.SH EXIT STATUS
0 done; 1 the job failed; 2 bad input; 3 the service refused; 4 it could not be reached; 5 the job was cancelled;
70 a bug; 74 a local read or write failed; 124 the timeout ran out; 129, 130, 141 and 143 SIGHUP, SIGINT, a closed pipe and SIGTERM.
.SH ENVIRONMENT
TRAIN_TARGET and TRAIN_BACKEND stand for their flags. Each service's usual variables are read too.
.SH FILES
Targets are in ~/.config/train/config.yaml and a project's .train.yaml, and local jobs in ~/.local/state/train.
The manual is installed in share/doc/train.
)";
}

std::string markdown_reference() {
  std::string page =
      "# Reference\n\nThis page is the output of `train help --format markdown`.\n\n## What each backend supports\n\n" +
      support_tables();
  page += "\n## Commands\n\n" + table_head({"Command", "Does"});
  for (const auto& command : commands())
    page += row(
        {"`" + trim(fmt::format("train {} {}", command.name, command.operands)) + "`", std::string(command.summary)});
  return page + "\n## Flags\n" +
         flag_sections(
             [](std::string_view title, const std::string& takers) {
               return fmt::format("\n### {}\n\nFor {}.\n\n{}", title, takers, table_head({"Flag", "Meaning"}));
             },
             [](const std::string& synopsis, const std::string& meaning) {
               return row({"`" + synopsis + "`", meaning});
             });
}

}  // namespace train::cli
