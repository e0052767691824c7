#pragma once

#include <optional>
#include <string>

#include "core/base/text.hpp"

namespace train {

// Nothing if the variable is not set.
std::optional<std::string> environment(const std::string& name);
// A variable that is set but empty counts as unset.
std::string environment_or(const std::string& name, const std::string& otherwise = {});
StringMap whole_environment();

// The user's name on this machine, or else their user ID.
std::string login_name();
std::string host_name();
std::string home_folder();
// The folder that an XDG variable names, or else `below_home` in the home folder.
std::string xdg_folder(const std::string& variable, const std::string& below_home);

}  // namespace train
