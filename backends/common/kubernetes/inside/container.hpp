#pragma once

#include <string>
#include <string_view>

#include "core/document/value.hpp"

namespace train::k8s {

// The container that runs a replica's program.
struct ProgramContainer {
  std::string pod;
  std::string name;
  // The launcher's --work. Empty if the program is started without the launcher.
  std::string work_folder;
};

ProgramContainer program_container_of(const Value& pod);

// Whether this message of a container runtime says that the image does not have `program`.
bool says_program_is_missing(std::string_view message, std::string_view program);

}  // namespace train::k8s
