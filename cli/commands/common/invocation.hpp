#pragma once

#include "cli/job/builder.hpp"
#include "cli/targets/targets.hpp"
#include "cli/output/terminal.hpp"

namespace train::cli {

// One run of a command: its operands and flags, and the target under them.
struct Call {
  Terminal& terminal;
  Dialect dialect = Dialect::own;
  Strings operands;
  Uses uses;
  std::optional<Strings> program_args;
  Target target;
  // Empty if none was chosen.
  std::string backend;

  // Reads the target and the backend from flags, variables and target files.
  void choose_target();

  // The target's uses, then the command line's.
  [[nodiscard]] std::vector<const Use*> all_uses() const;
  // The use that counts, or null.
  [[nodiscard]] const Use* find(const Setting& setting) const;
  [[nodiscard]] std::string get(const Setting& setting, const std::string& otherwise = {}) const;
  [[nodiscard]] bool is_on(const Setting& setting, bool otherwise = false) const;
  [[nodiscard]] Strings items(const Setting& setting) const;

  // Nothing if the flag is not given. An error from `parse` names the flag.
  template <typename Parse>
  auto parsed(const Setting& setting, Parse parse) const -> std::optional<decltype(parse(std::string()))> {
    const auto* use = find(setting);
    if (!use) return std::nullopt;
    try {
      return parse(use->text());
    } catch (const Error& error) {
      throw error.at(use->place);
    }
  }
};

int parse_count(const std::string& text);

}  // namespace train::cli
