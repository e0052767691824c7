#include "core/os/environment.hpp"

#include <pwd.h>
#include <unistd.h>

#include <cstdlib>

#include "core/os/paths.hpp"

extern char** environ;  // NOLINT(readability-redundant-declaration): POSIX puts it in no header

namespace train {

std::optional<std::string> environment(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value ? std::optional<std::string>(value) : std::nullopt;
}

std::string environment_or(const std::string& name, const std::string& otherwise) {
  const auto value = environment(name).value_or("");
  return value.empty() ? otherwise : value;
}

StringMap whole_environment() {
  StringMap variables;
  for (char** entry = environ; *entry; ++entry) {
    if (auto variable = split_once(*entry, "=")) variables.insert(std::move(*variable));
  }
  return variables;
}

std::string home_folder() {
  if (auto home = environment_or("HOME"); !home.empty()) return home;
  const passwd* user = getpwuid(getuid());
  return user ? user->pw_dir : "/";
}

std::string xdg_folder(const std::string& variable, const std::string& below_home) {
  return absolute_path(environment_or(variable, join_path(home_folder(), below_home)));
}

}  // namespace train
