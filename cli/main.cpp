#include <exception>
#include <new>

#include "cli/commands/common/command.hpp"
#include "core/os/signals.hpp"

namespace {

int fail(train::cli::Terminal& terminal, const train::Error& error) {
  train::forget_interruption();
  // A reader that has seen enough, such as `head`, needs no message.
  if (error.kind() != train::ErrorKind::closed_pipe || !error.hint().empty()) terminal.report(error);
  return static_cast<int>(error.kind());
}

}  // namespace

int main(int argc, char** argv) {
  using train::ErrorKind;
  train::catch_signals();
  train::cli::Terminal terminal;
  try {
    train::cli::run({argv + 1, argv + argc}, terminal);
    return 0;
  } catch (const train::Error& error) {
    return fail(terminal, error);
  } catch (const std::bad_alloc&) {
    return fail(terminal, {ErrorKind::io, "out of memory"});
  } catch (const std::exception& error) {
    return fail(terminal, {ErrorKind::bug, std::string("a bug in train: ") + error.what(),
                           "please report it, with the command line"});
  }
}
