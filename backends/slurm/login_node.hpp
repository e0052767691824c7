#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "backends/slurm/settings.hpp"
#include "backends/slurm/shell_process.hpp"
#include "core/backend/context.hpp"

namespace train::slurm {

struct ScriptResult {
  int exit_code = 0;
  std::string output;
  std::string errors;
};

// What the shell on the login node says of itself when it starts.
struct Greeting {
  std::string home;
  std::string start_folder;
  // With these two, another shell finds Slurm.
  std::string path;
  std::string slurm_conf;
  Strings variable_names;
};

// Runs shell scripts where Slurm's commands are: in one shell, which is opened when it is first needed, and again when
// its connection has dropped. So a script may run twice. Safe to share between threads.
class LoginNode {
 public:
  // Both must outlive this. If a connection is open already, the shell starts in the background.
  LoginNode(const Settings& settings, Context& context);

  // A script that is empty or cannot be parsed ends the shell.
  ScriptResult run(const std::string& script, std::string_view input = {});
  // The script's output. If it fails, this throws "cannot ACTION".
  std::string require(const std::string& script, std::string_view action, std::string_view input = {});
  // Starts a script that needs a process of its own. It finds Slurm as the others do.
  std::unique_ptr<ShellProcess> start(const std::string& script);
  // The command for such a script, for a caller that gives it streams of its own.
  Strings command_for(const std::string& script, bool has_terminal = false);

  // A script's line that unsets the variables with these prefixes. Slurm's commands take many options from variables.
  std::string unset_command(const Strings& prefixes, const Strings& kept = {});

  const std::string& home() { return greeting().home; }
  const std::string& start_folder() { return greeting().start_folder; }
  // The absolute path of `name` in --slurm-dir.
  std::string path_of(const std::string& name);

 private:
  // Returns once the shell has printed `mark`.
  [[nodiscard]] std::unique_ptr<ShellProcess> open_shell(const Strings& command, const std::string& mark) const;
  void connect();
  // That of the first shell.
  const Greeting& greeting();
  std::optional<ScriptResult> exchange(const std::string& script, std::string_view input);

  const Settings& settings_;
  Context& context_;
  std::recursive_mutex mutex_;
  // The shell that the constructor has started, until it is needed.
  std::unique_ptr<ShellProcess> early_shell_;
  std::unique_ptr<ShellProcess> shell_;
  // A new shell prints the first, and its replies hold the second. They differ because sshd may put the shell's
  // command, and so the first, in a variable that the greeting shows.
  std::string start_mark_;
  std::string mark_;
  std::unique_ptr<Greeting> greeting_;
};

// The error for a script that has failed.
Error script_error(const ScriptResult& result, std::string_view action);

}  // namespace train::slurm
