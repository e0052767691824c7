#include "backends/slurm/ssh.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "core/base/digest.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"
#include "core/os/process.hpp"

namespace train::slurm {
namespace {

// A socket's path has at most 108 bytes, which a home folder may use up. Empty if someone else has made the folder.
std::string folder_for_sockets() {
  auto folder = fmt::format("/tmp/train-ssh-{}", getuid());
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  const bool is_ours =
      lstat(folder.c_str(), &status) == 0 && status.st_uid == getuid() && status.st_mode == (S_IFDIR | S_IRWXU);
  return is_ours ? folder : "";
}

// Empty if there is no safe place for one.
std::string socket_for(const std::string& host) {
  constexpr std::size_t kNameDigits = 16;
  const auto folder = folder_for_sockets();
  return folder.empty() ? "" : join_path(folder, sha256_hex(home_folder() + "\n" + host).substr(0, kNameDigits));
}

// None if the user's configuration shares connections already, since a second one could ask for a password again.
Strings sharing_options(const std::string& host) {
  const auto socket = socket_for(host);
  if (socket.empty()) return {};
  if (!path_exists(socket) && contains(run_quietly({"ssh", "-G", "--", host}, {}).output, "\ncontrolpath /")) return {};
  return {"-o", "ControlMaster=auto", "-o", "ControlPath=" + socket, "-o", "ControlPersist=600"};
}

Strings ssh_with(const Strings& options, const std::string& host, const std::string& remote_command) {
  Strings command{"ssh", "-o", "ServerAliveInterval=15", "-o", "ConnectTimeout=30", "-o", "ClearAllForwardings=yes"};
  append(command, options);
  append(command, {"--", host, remote_command});
  return command;
}

Strings ssh_command(const std::string& host, const std::string& remote_command, bool has_terminal) {
  if (!find_program("ssh"))
    throw usage_error("--ssh needs the program ssh, which is not installed", "install OpenSSH's client");

  auto options = has_terminal ? Strings{"-tt", "-o", "LogLevel=ERROR"} : Strings{"-T"};
  append(options, sharing_options(host));
  return ssh_with(options, host, remote_command);
}

std::string start_input_shell(const std::string& mark) { return fmt::format("printf {}; exec /bin/sh", mark); }

}  // namespace

Strings shell_command(const std::string& host, const std::string& script, bool has_terminal) {
  if (host.empty()) return {"/bin/sh", "-c", script};
  return ssh_command(host, fmt::format(R"sh(/bin/sh -c 'eval "$(echo {} | base64 -d)"')sh", to_base64(script)),
                     has_terminal);
}

Strings input_shell_command(const std::string& host, const std::string& mark) {
  const auto command = start_input_shell(mark);
  return host.empty() ? shell_command(host, command) : ssh_command(host, command, /*has_terminal=*/false);
}

std::optional<Strings> input_shell_on_open_connection(const std::string& host, const std::string& mark) {
  if (host.empty() || !find_program("ssh")) return std::nullopt;
  // ssh turns to the proxy only if it finds no open connection: ours, or else one of the user's configuration.
  Strings options{"-T", "-o", "ControlMaster=no", "-o", "ProxyCommand=false"};
  if (const auto socket = socket_for(host); path_exists(socket)) append(options, {"-o", "ControlPath=" + socket});
  return ssh_with(options, host, start_input_shell(mark));
}

bool was_turned_away(const std::string& messages) { return contains(messages, "_exchange_identification: "); }

Error connection_error(const std::string& host, const std::string& messages) {
  // A banner may come before it.
  const auto cause = trim(split(trim(messages), "\n").back());
  const auto says = [&](const char* words) { return contains(messages, words); };
  const bool is_final = std::ranges::any_of(
      std::array{"Permission denied", "Host key verification failed", "Too many authentication failures",
                 "Name or service not known", "Bad configuration"},
      says);
  return {is_final ? ErrorKind::rejected : ErrorKind::unavailable,
          fmt::format("cannot log in to {}: {}", host.empty() ? "this machine" : host,
                      cause.empty() ? "the connection was closed" : cause),
          host.empty() ? "" : fmt::format("check that `ssh {} sinfo` works", shell_quote(host))};
}

}  // namespace train::slurm
