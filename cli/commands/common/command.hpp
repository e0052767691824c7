#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands/common/invocation.hpp"
#include "cli/flags/flag.hpp"

namespace train::cli {

// A word after a command's name.
struct Operand {
  // What the shell's completion offers for it.
  enum class Kind : std::uint8_t { anything, job, target };

  std::string_view name;
  Kind kind = Kind::anything;
  bool optional = false;
  Strings choices;
  // Whether it may be given many times. Only the last operand can.
  bool repeats = false;
};

struct Command {
  // Which flags its --help lists. --help-all lists them all.
  enum class Help : std::uint8_t {
    // All but the rare ones.
    usual_flags,
    everyday_flags,
    // The same for a command that waits by default, with the flag that stops it from waiting.
    everyday_flags_and_async,
    // Only where the job goes. For the rest it refers to `train submit --help`.
    like_submit,
  };

  // "submit", "target add".
  std::string_view name;
  std::string_view summary;
  // Each is a comment line and a command.
  std::string_view examples;
  std::vector<Operand> operands;
  // What the help calls the words after "--". Empty if it takes none.
  std::string_view trailing_words;
  // Beside `global_flags()`.
  FlagList flags;
  Help help = Help::usual_flags;
  // Whether --format applies to what it prints.
  bool prints_records = true;
  // Whether a target's flags are laid under its own before it runs.
  bool uses_target = true;
  void (*run)(Invocation& invocation) = nullptr;

  [[nodiscard]] bool takes(const Flag& flag) const;
  // Whether it takes a job's flags.
  [[nodiscard]] bool describes_job() const { return help != Help::usual_flags; }
  // Whether it looks for jobs that exist.
  [[nodiscard]] bool finds_jobs() const;
  // "submit [NAME] [-- ARGS]".
  [[nodiscard]] std::string synopsis() const;
};

// The flags that every command takes.
const FlagList& global_flags();

}  // namespace train::cli
