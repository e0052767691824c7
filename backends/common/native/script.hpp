#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/spec/job_spec.hpp"

namespace train {

// Shell text that gives a program what its old service gave it, such as that service's variables. It is the start of
// the job's own command, so a job file shows all of it.
class Prelude {
 public:
  // `expression` is shell text, such as $TRAIN_RANK.
  void set(std::string_view name, std::string_view expression);
  void add(std::string_view text);
  // Defines `train_hosts ROLE...`, which prints HOST:PORT for each replica of those roles, one to a line. The job must
  // have TF_CONFIG.
  void define_host_list();

  [[nodiscard]] bool empty() const { return text_.empty(); }
  // These run the prelude and then `command`, which has the job's arguments as "$@".
  [[nodiscard]] Program in_shell(const std::string& command) const;
  [[nodiscard]] Program in_bash(const std::string& command) const;
  // For --setup, which would otherwise stop at the first command that fails.
  [[nodiscard]] std::string as_setup(const std::string& commands) const;
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

// Whether shell text has $NAME or ${NAME.
bool mentions_variable(std::string_view text, std::string_view name);
// Shell text with `value` in the place of $NAME and ${NAME}.
std::string replace_variable(std::string_view text, std::string_view name, std::string_view value);
// One word for the shell, in which only $NAME and ${NAME} are expanded.
std::string word_with_variables(std::string_view text);
// Shell text with `replacement` wherever `path` stands as a whole path, or as the folder of a longer one.
std::string replace_path(std::string_view text, std::string_view path, std::string_view replacement);

struct ShellAssignment {
  std::string name;
  // As written, to the end of the line.
  std::string value;
};
// The parts of a line such as `export NAME=VALUE`.
std::optional<ShellAssignment> split_assignment(std::string_view line);

// Whether shell text uses its own arguments, as in "$@" or $1.
bool reads_arguments(std::string_view text);
// Whether shell text starts mpirun or one of its relatives.
bool starts_mpi(std::string_view text);

}  // namespace train
