#include "cli/app.hpp"
#include "core/http/curl_transport.hpp"
#include "core/os/real_clock.hpp"
#include "core/os/signals.hpp"
#include "core/os/standard_descriptors.hpp"

int main(int argc, char** argv) {
  train::fill_closed_standard_descriptors();
  train::catch_signals();
  train::cli::Terminal terminal;
  const auto transport = train::make_curl_transport();
  const int exit_code = train::cli::run({argv + 1, argv + argc}, {.terminal = terminal,
                                                                  .transport = *transport,
                                                                  .clock = train::real_clock(),
                                                                  .make_transport = train::make_curl_transport});
  train::raise_rare_signal();
  return exit_code;
}
