#include "unit/support/sandbox.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "core/os/environment.hpp"
#include "core/os/random.hpp"

namespace train {
namespace {

void replace_environment(const StringMap& variables) {
  for (const auto& [name, value] : whole_environment()) unsetenv(name.c_str());
  for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
}

}  // namespace

Sandbox::Sandbox()
    : path_(std::filesystem::canonical(std::filesystem::temp_directory_path()) / ("train-test-" + random_hex(12))),
      old_folder_(std::filesystem::current_path()),
      old_environment_(whole_environment()) {
  std::filesystem::create_directory(path_);
  std::filesystem::current_path(path_);
  replace_environment({{"HOME", path_}, {"PATH", path_ + "/bin"}});
}

Sandbox::~Sandbox() {
  replace_environment(old_environment_);
  std::error_code ignored;
  std::filesystem::current_path(old_folder_, ignored);
  std::filesystem::remove_all(path_, ignored);
}

std::string Sandbox::write(const std::string& name, std::string_view content) const {
  const auto file = std::filesystem::path(path_) / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

void Sandbox::set_variable(const std::string& name, const std::string& value) const {
  setenv(name.c_str(), value.c_str(), 1);
}

}  // namespace train
