#pragma once

#include <map>
#include <string>

#include "core/base/reporter.hpp"
#include "core/code/code_files.hpp"
#include "core/spec/job_spec.hpp"
#include "core/storage/uri.hpp"

namespace train {

// The user's code as a replica will find it.
struct Bundle {
  CodeFiles files;
  // For pip, in order, by path in the working directory. "." is the project itself.
  Strings packages;
  // pip's requirements file, by path in the working directory.
  std::string requirements;
  // The packages that a replica fetches: their locations, by path in the working directory.
  StringMap remote_files;
  // The files whose storage paths have been rewritten.
  Strings text_files;
  // The command that starts each --script; "" stands for Python.
  std::map<std::string, Strings> scripts;
};

// Finds the files that `spec` names.
Bundle collect_code(const JobSpec& spec, Notices& notices);

}  // namespace train
