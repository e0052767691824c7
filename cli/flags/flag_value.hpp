#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/backend/setting.hpp"
#include "core/document/fields.hpp"

namespace train::cli {

// One use of a flag, on the command line or in a file.
struct Use {
  const Setting* setting = nullptr;
  // The items of a list or record; else one value, which is "true" or "false" for a toggle.
  Strings values;
  // The flag, or the file and line, for errors.
  std::string place;

  [[nodiscard]] const std::string& text() const { return values.at(0); }
  [[nodiscard]] bool is_on() const { return text() == "true"; }
  [[nodiscard]] bool is(const Setting& other) const { return setting->name == other.name; }
  // The KEY=VALUE items of a record. Throws for a key that is not known.
  [[nodiscard]] StringMap record(const Strings& known_keys) const;
};
using Uses = std::vector<Use>;

struct Arguments {
  // The command and its operands.
  Strings words;
  Uses uses;
  // What follows "--".
  std::optional<Strings> program_args;
};

// By gcloud's rules. A --flags-file is expanded where it stands.
Arguments parse_arguments(const Strings& argv);
// The uses that one `flag: value` entry of a flags file or target stands for.
Uses read_uses(const Field& entry);
// Splits on commas, or on X after a leading ^X^.
Strings split_list(std::string_view text);
std::pair<std::string, std::string> split_assignment(const std::string& item);
// FROM=TO and FILE[=URI], where either side may hold a "=" of its own.
std::pair<std::string, std::string> split_mapping(const std::string& text);
std::pair<std::string, std::string> split_file(const std::string& text);

}  // namespace train::cli
