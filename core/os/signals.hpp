#pragma once

#include <csignal>

#include "core/base/error.hpp"

namespace train {

// From here on SIGHUP, SIGINT and SIGTERM are noted for throw_if_interrupted, and a closed pipe or a file at its
// size limit is a failed write. A second SIGINT or SIGTERM ends the process at once.
void catch_signals();
// SIGQUIT, SIGUSR1, SIGUSR2 and SIGXCPU are noted too. This ends the process by such a one, once it has cleaned up.
void raise_rare_signal();
// For a child process, between fork and exec.
void restore_default_signals();
// The signals that restore_default_signals restores, for posix_spawn.
sigset_t signals_to_restore();

// Whether a signal has arrived, or the TimeLimit has passed.
bool interrupted();
void throw_if_interrupted();
// Lets clean-up work run after a signal.
void forget_interruption();

// Whether throw_if_interrupted threw this for a signal.
bool is_signal(const Error& error);

}  // namespace train
