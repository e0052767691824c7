#pragma once

#include <optional>
#include <string>

#include "cli/flags/flag_value.hpp"
#include "cli/grammar.hpp"
#include "cli/help/help_page.hpp"

// The CLI11 app. Its header is slow to compile, so no other file includes it.
namespace train::cli {

struct CommandLine {
  // The command's words, as far as they were given.
  Strings command_words;
  // Null if those words are only the start of a command.
  const Route* route = nullptr;
  // Their number is not checked.
  Strings operands;
  // With flags files expanded. They are known flags, but the command may not take them.
  FlagValues flags;
  // What follows "--".
  std::optional<Strings> trailing_words;
};

// Flags may stand anywhere before "--". Throws for an unknown command, and then for an unknown or malformed flag.
CommandLine parse_command_line(const Strings& arguments);

// The help of the command that `command_words` name, or of the group of commands that they start.
std::string render_help(const Strings& command_words, const HelpPage& page);

}  // namespace train::cli
