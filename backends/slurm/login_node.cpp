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

// The names in what `export -p` has printed. A value of several lines may add one that is not set, which does no harm.
Strings exported_names(const Strings& lines) {
  Strings names;
  for (const auto& line : lines) {
    const auto [command, name] = cut(cut(line, "=").first, " ");
    if (command == "export" && !name.empty() && only_alnum_or(name, "_")) names.push_back(name);
  }
  return names;
}

// Nothing if the connection has dropped.
std::optional<Greeting> start_serving(ShellProcess& shell, const std::string& mark) {
  constexpr std::size_t kFixedLines = 4;
  // The user may have exported a variable of that name.
  if (!shell.write(fmt::format("unset mark; mark={}\n{}", mark, kServeScript))) return std::nullopt;
  const auto lines = split(shell.read_until(mark).value_or(""), "\n");
  if (lines.size() < kFixedLines) return std::nullopt;
  return Greeting{.home = lines[0],
                  .start_folder = lines[1],
                  .path = lines[2],
                  .slurm_conf = lines[3],
                  .variable_names = exported_names(lines)};
}

bool send_request(ShellProcess& shell, const std::string& script, std::string_view input, const std::string& mark) {
  const auto call = input.empty() ? "serve" : fmt::format("serve_with_input {}", input.size());
  if (!shell.write(fmt::format("script() {{\n{}\n}}; {}\n", script, call))) return false;
  return input.empty() || (shell.read_until(mark) && shell.write(input));
}

}  // namespace

LoginNode::LoginNode(const Settings& settings, Context& context)
    : settings_(settings), context_(context), start_mark_(random_hex(kMarkDigits)) {
  try {
    if (const auto command = input_shell_on_open_connection(settings_.host, start_mark_))
      early_shell_ = std::make_unique<ShellProcess>(*command);
  } catch (const Error& error) {
    // `connect` meets it again, after any mistake in the job has been reported.
    context_.reporter.debug(error.what());
  }
}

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
  auto shell = std::move(early_shell_);
  auto greeting = shell && shell->read_until(start_mark_) ? start_serving(*shell, mark_) : std::nullopt;
  if (!greeting) {
    shell = open_shell(input_shell_command(settings_.host, start_mark_), start_mark_);
    greeting = start_serving(*shell, mark_);
  }
  if (!greeting) throw connection_error(settings_.host, shell->errors());
  if (!greeting_) greeting_ = std::make_unique<Greeting>(std::move(*greeting));
  shell_ = std::move(shell);
}

const Greeting& LoginNode::greeting() {
  const std::scoped_lock lock(mutex_);
  if (!greeting_) connect();
  return *greeting_;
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
  auto variables = fmt::format("PATH={}\n", shell_quote(greeting().path));
  if (!greeting().slurm_conf.empty())
    variables += fmt::format("export SLURM_CONF={}\n", shell_quote(greeting().slurm_conf));
  return shell_command(settings_.host, variables + script, has_terminal);
}

std::string LoginNode::unset_command(const Strings& prefixes, const Strings& kept) {
  Strings names;
  for (const auto& name : greeting().variable_names) {
    const auto starts_name = [&](const std::string& prefix) { return name.starts_with(prefix); };
    if (std::ranges::any_of(prefixes, starts_name) && !contains(kept, name)) names.push_back(name);
  }
  return names.empty() ? "" : fmt::format("unset {}\n", join(names, " "));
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
