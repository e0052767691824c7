#pragma once

#include <string>
#include <string_view>

#include "cli/commands/common/command.hpp"
#include "core/backend/backend.hpp"

// What the help says. cli/parser.cpp has CLI11 lay it out.
namespace train::cli {

std::string_view version();

// The help's sections on flags, and the text below them.
struct HelpPage {
  // In the order of their groups.
  FlagList flags;
  std::string footer;
};

// --help. With a `backend`, it also has those of its settings that the command can use.
HelpPage short_help(const Command& command, const Dialect& dialect, const Backend* backend);
// --help-all
HelpPage full_help(const Command& command);
// The help of `train` itself. `all_flags` may be empty.
HelpPage overview_help(const FlagList& all_flags);

// The flags that can have an effect on `command`. Without a `backend`, those of every backend are among them.
FlagList flags_that_apply(const Command& command, const Backend* backend);

// "--gpu [TYPE:]N".
std::string synopsis_of(const Flag& flag);
// Its help, with its choices and the backends that take it.
std::string description_of(const Flag& flag);

// A term, and its text wrapped into a column beside it.
std::string help_row(const std::string& term, std::string_view text, std::size_t column);

FlagList sorted_by_group(FlagList flags);

}  // namespace train::cli
