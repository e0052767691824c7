#pragma once

#include <map>
#include <string>

#include "core/base/reporter.hpp"
#include "core/code/code_files.hpp"
#include "core/os/reach.hpp"
#include "core/spec/job_spec.hpp"
#include "core/storage/uri.hpp"

// All paths here are in the folder that the code is unpacked into, unless they say otherwise.
namespace train {

// What is installed before the packages, in this order.
struct Dependencies {
  std::string conda_file;
  // The folder of a project for `uv sync`, and whether that has a lock file.
  std::string uv_project;
  bool uv_project_is_locked = false;
  // The requirements file to use instead of `uv_project` if uv is not installed. If empty, uv is required.
  std::string without_uv;
  Strings requirements_files;
  // One more, whose relative paths start from a subfolder. The file's own path does too.
  std::string subfolder;
  std::string requirements_in_subfolder;

  // The files whose content decides what is installed.
  Strings inputs;
  // Whether a folder of the code is installed too, and whether that is done with -e.
  bool include_code = false;
  bool include_editable_code = false;
};

// The user's own project, which is installed last.
struct ProjectInstall {
  // Empty if there is none.
  std::string folder;
  // Whether the job runs even if it cannot be built.
  bool is_optional = false;
  // For a build system that would ask git.
  std::string version;
};

// The user's code as a replica will find it.
struct Bundle {
  CodeFiles files;
  Dependencies dependencies;
  // Archives and wheels for pip, in order.
  Strings packages;
  ProjectInstall project;
  // A folder such as src, whose packages the program imports by their own names.
  std::string import_folder;
  // The packages that a replica fetches, and their locations.
  StringMap remote_files;
  // The files whose storage paths have been rewritten.
  Strings text_files;
  // The command that starts each --script, from the start folder; "" stands for Python.
  std::map<std::string, Strings> scripts;
  // Whether any of its Python may report metrics through that library.
  bool mentions_hypertune = false;
};

// Finds the files that `spec` names.
Bundle collect_code(const JobSpec& spec, Notices& notices, const ReachOptions& reach_options = {});

// Where a --file is put: in the folder where the program starts.
std::string place_of(const ShippedFile& file, const Code& code);

}  // namespace train
