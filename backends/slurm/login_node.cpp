#include "backends/slurm/login_node.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/slurm/ssh.hpp"
#include "core/os/paths.hpp"
#include "core/os/random.hpp"

namespace train::slurm {
namespace {

constexpr const char* kServeScript =
#include "backends/slurm/serve.sh.inc"
    ;
constexpr std::size_t kMarkDigits = 32;

bool send_request(ShellProcess& shell, const std::string& script, std::string_view input, const std::string& mark) {
  if (input.empty()) return shell.write(fmt::format("serve {}\n", shell_quote(script)));
  return shell.write(fmt::format("serve_with_input {} {}\n", shell_quote(script), input.size())) &&
         shell.read_until(mark) && shell.write(input);
}

}  // namespace

std::unique_ptr<ShellProcess> LoginNode::open_shell(const Strings& command, const std::string& mark) const {
  constexpr int kMaxTries = 8;
  constexpr Milliseconds kPauseStep{250};
  for (int tries = 1;; ++tries) {
    auto shell = std::make_unique<ShellProcess>(command);
    // What comes before the mark is from the user's start-up files.
    if (shell->read_until(mark)) return shell;
    if (tries == kMaxTries || !was_turned_away(shell->errors()))
      throw connection_error(settings_.host, shell->errors());
    context_.clock.sleep(kPauseStep * tries);
  }
}

void LoginNode::connect() {
  const std::scoped_lock lock(mutex_);
  if (shell_) return;
  mark_ = random_hex(kMarkDigits);
  auto shell = open_shell(input_shell_command(settings_.host, mark_), mark_);
  const bool was_sent = shell->write(fmt::format("mark={}\n{}", mark_, kServeScript));
  const auto greeting = was_sent ? shell->read_until(mark_) : std::nullopt;
  const auto lines = split(greeting.value_or(""), "\n");
  if (lines.size() < 4) throw connection_error(settings_.host, shell->errors());
  if (home_.empty()) {
    home_ = lines[0];
    start_folder_ = lines[1];
    slurm_variables_ = fmt::format("PATH={}\n", shell_quote(lines[2]));
    if (!lines[3].empty()) slurm_variables_ += fmt::format("export SLURM_CONF={}\n", shell_quote(lines[3]));
  }
  shell_ = std::move(shell);
}

std::optional<ScriptResult> LoginNode::exchange(const std::string& script, std::string_view input) {
  connect();
  // If this is interrupted, the reply must not be taken for the next request's.
  auto shell = std::move(shell_);
  if (!send_request(*shell, script, input, mark_)) return std::nullopt;
  auto output = shell->read_until(mark_);
  const auto outcome = output ? shell->read_until(mark_) : std::nullopt;
  if (!output || !outcome) return std::nullopt;

  shell_ = std::move(shell);
  auto [code, errors] = cut(*outcome, "\n");
  return ScriptResult{.exit_code = static_cast<int>(to_integer(code).value_or(1)),
                      .output = std::move(*output),
                      .errors = std::move(errors)};
}

ScriptResult LoginNode::run(const std::string& script, std::string_view input) {
  const std::scoped_lock lock(mutex_);
  auto result = exchange(script, input);
  if (!result) {
    context_.reporter.debug("the connection to the login node has dropped; opening it again");
    result = exchange(script, input);
  }
  if (!result) throw Error(ErrorKind::unavailable, "the connection to the login node keeps dropping");
  return std::move(*result);
}

std::string LoginNode::require(const std::string& script, std::string_view action, std::string_view input) {
  auto result = run(script, input);
  if (result.exit_code != 0) throw script_error(result, action);
  return std::move(result.output);
}

std::unique_ptr<ShellProcess> LoginNode::start(const std::string& script) {
  const auto mark = random_hex(kMarkDigits);
  return open_shell(command_for(fmt::format("printf {}\n{}", mark, script)), mark);
}

Strings LoginNode::command_for(const std::string& script, bool has_terminal) {
  if (home_.empty()) connect();
  return shell_command(settings_.host, slurm_variables_ + script, has_terminal);
}

const std::string& LoginNode::home() {
  if (home_.empty()) connect();
  return home_;
}

const std::string& LoginNode::start_folder() {
  if (home_.empty()) connect();
  return start_folder_;
}

std::string LoginNode::path_of(const std::string& name) {
  return join_path(resolve_path(settings_.folder, home(), home()), name);
}

Error script_error(const ScriptResult& result, std::string_view action) {
  constexpr int kCommandNotFound = 127;
  auto lines = split(trim(result.errors), "\n");
  for (auto& line : lines) line = replace_all(line, "sbatch: error: ", "");
  const auto message =
      fmt::format("cannot {}: {}", action,
                  result.errors.empty() ? fmt::format("exit code {}", result.exit_code) : join(lines, "; "));

  const auto says = [&](const char* words) { return contains(result.errors, words); };
  if (std::ranges::any_of(std::array{"Unable to contact slurm controller", "Socket timed out",
                                     "temporarily unavailable", "Stale file handle"},
                          says)) {
    return {ErrorKind::unavailable, message};
  }
  return {ErrorKind::rejected, message,
          result.exit_code == kCommandNotFound ? "Slurm's commands must be there; --ssh HOST names a login node" : ""};
}

}  // namespace train::slurm
