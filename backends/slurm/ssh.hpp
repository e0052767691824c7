#pragma once

#include <optional>
#include <string>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

// The user's own ssh, with its configuration.
namespace train::slurm {

// The command that has /bin/sh run `script` on `host`, or here if that is empty. All such commands share one
// connection. Whatever the login shell there is, it sees only letters and digits of the script. Others may see it in
// `ps`.
Strings shell_command(const std::string& host, const std::string& script, bool has_terminal = false);
// The same for a script that comes as its input. It first prints `mark`, which is letters and digits. Input that is
// sent before that may be read by the user's start-up files.
Strings input_shell_command(const std::string& host, const std::string& mark);
// The same, but it never logs in or asks for a password: it fails unless a connection is open.
// Nothing if `host` is empty or ssh is not installed.
std::optional<Strings> input_shell_on_open_connection(const std::string& host, const std::string& mark);

// Whether sshd has dropped the connection before the login, as it does when more than ten arrive at once.
bool was_turned_away(const std::string& messages);

// For a connection that ended before the script had started. `messages` is what ssh printed.
Error connection_error(const std::string& host, const std::string& messages);

}  // namespace train::slurm
