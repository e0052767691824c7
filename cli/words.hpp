#pragma once

#include <optional>
#include <string>

#include "cli/flags/flag_table.hpp"

namespace train::cli {

// A command line, made ready for CLI11. gcloud's grammar differs from CLI11's in a few places, and this bridges them.
struct PreparedWords {
  // What CLI11 parses. It has no mistaken flag in it.
  Strings words;
  // The flags that `words` name. Only these are declared: declaring all would slow every start.
  FlagList flags;
  // What follows "--".
  std::optional<Strings> trailing_words;
  // For `train help ...` and `train version`.
  bool starts_with_help = false;
  bool starts_with_version = false;

  // Mistakes are kept for later, because an unknown command is reported before its flags.
  struct UnknownFlag {
    // Without the dashes.
    std::string name;
    // The next word, which may have been meant as its value.
    std::string next_word;
  };
  std::optional<UnknownFlag> unknown_flag;
  std::optional<Error> malformed_flag;
};

PreparedWords prepare_words(const Strings& arguments, const FlagTable& table);

// An operand as it was typed, from what CLI11 made of it.
std::string restore_operand(std::string word);

}  // namespace train::cli
