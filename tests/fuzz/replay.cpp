// Runs the fuzzer's inputs once each, with any compiler, so that every find stays a test.

#include <cstdint>
#include <cstdio>

#include "core/os/files.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

int main(int argc, char** argv) {
  for (int index = 1; index < argc; ++index) {
    const auto input = train::read_file(argv[index]);
    LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(input.data()), input.size());
  }
  std::printf("%d fuzz inputs replayed\n", argc - 1);
  return argc > 1 ? 0 : 1;
}
