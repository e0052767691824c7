#pragma once

#include <string>

#include "core/document/value.hpp"
#include "unit/support/fakes.hpp"
#include "unit/support/sandbox.hpp"

namespace train::cli {

// What a command printed, and its exit code.
struct Outcome {
  int exit_code = 0;
  std::string out;
  std::string err;
};

// Runs whole command lines in this process, in a Sandbox and on the fakes.
struct TestShell {
  Outcome run(const Strings& arguments);
  // The job file that `train submit --dry-run=spec` prints for these arguments. The command must succeed.
  Value spec(const Strings& arguments);

  Sandbox sandbox;
  FakeTransport transport;
  FakeClock clock;
};

}  // namespace train::cli
