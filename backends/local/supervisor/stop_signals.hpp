#pragma once

// Signals in the processes that outlive the command, for which that command's signals and deadline mean nothing.
namespace train::local {

// From here on the signals that ask a process to end are only noted, however often they come, and a file that reaches
// `ulimit -f` is a failed write.
void catch_stop_signals();
// Whether one of those signals has come since the previous call.
bool take_stop_signal();

}  // namespace train::local
