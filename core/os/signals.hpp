#pragma once

namespace train {

// From here on SIGHUP, SIGINT and SIGTERM are noted for throw_if_interrupted, and a closed pipe is a failed write.
// A second SIGINT or SIGTERM ends the process at once.
void catch_signals();
// For a child process, between fork and exec.
void restore_default_signals();

bool interrupted();
void throw_if_interrupted();
// Lets clean-up work run after an interruption.
void forget_interruption();

}  // namespace train
