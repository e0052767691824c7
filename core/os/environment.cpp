#include "core/os/environment.hpp"

#include <pwd.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "core/os/paths.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): POSIX puts it in no header

namespace train {

std::optional<std::string> environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  if (value == nullptr) return std::nullopt;
  return value;
}

std::string environment_or(const std::string& name, const std::string& otherwise) {
  const auto value = environment(name).value_or("");
  return value.empty() ? otherwise : value;
}

StringMap whole_environment() {
  StringMap variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const auto variable = split_once(*entry, "=");
    if (variable) variables.insert(*variable);
  }
  return variables;
}

std::string login_name() {
  auto name = environment_or("USER", environment_or("LOGNAME"));
  if (!name.empty()) return name;

  const passwd* user = getpwuid(getuid());
  return user ? user->pw_name : "uid-" + std::to_string(getuid());
}

std::string host_name() {
  constexpr std::size_t kLongestName = 255;
  std::array<char, kLongestName + 1> name{};
  gethostname(name.data(), kLongestName);
  return name.data();
}

std::string home_folder() {
  auto home = environment_or("HOME");
  if (!home.empty()) return home;

  const passwd* user = getpwuid(getuid());
  return user ? user->pw_dir : "/";
}

std::string xdg_folder(const std::string& variable, const std::string& below_home) {
  return absolute_path(environment_or(variable, Path(home_folder()) / below_home));
}

}  // namespace train
