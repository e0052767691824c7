#pragma once

#include <optional>
#include <set>
#include <string>

#include "core/backend/setting.hpp"
#include "core/base/reporter.hpp"
#include "core/document/fields.hpp"
#include "core/spec/job_spec.hpp"

// A service's own job file, and the job that is read from it.
namespace train {

struct BackendInfo;

struct NativeFile {
  // Its path, or "stdin".
  std::string name;
  std::string text;
  // Its YAML or JSON documents. A script has none.
  List documents;

  [[nodiscard]] Field field(const Value& value) const { return {value, name}; }
  // For a form that has one document to a file. Nothing if none is of that form. Throws if there are others.
  [[nodiscard]] std::optional<Field> find_job(bool (*is_job)(const Value&)) const;
};

// What a reader needs to know of the command that named the file.
struct NativeRequest {
  // Where the job goes. Null for a job file that is bound for no backend.
  const BackendInfo* destination = nullptr;
  SettingValues settings;
  // What the target and the flags say of images, code, variables and storage. They can supply what the file lacks.
  JobSpec given;
  // The names of those of its variables that the command line gives.
  std::set<std::string> typed_variables;
  // The flags' numbers of nodes and of GPUs on each, which override the file's.
  std::optional<int> nodes;
  std::optional<int> gpus;
  bool has_overlay = false;
  bool has_arguments = false;
  // Whether the command sends the current project if the job needs it.
  bool may_send_project = false;

  [[nodiscard]] bool goes_to(std::string_view backend) const;
};

struct NativeJob {
  JobSpec spec;
  Notices notices;
  // What the job cannot run without, each with the flag that would supply it. A dry run warns of these, and a submit
  // is refused.
  Strings missing;
  // Backend settings, by flag. They apply only where the user has not given that flag.
  StringMap flags;
  // Backend settings that no flag gives.
  SettingValues settings;
  // The credentials in the file, by variable. The spec only names them, as secrets.
  StringMap secret_values;
  // Whether each submit is to add a suffix to the name.
  bool name_is_prefix = false;
  // Whether the program is in the current project, rather than in its image or in storage.
  bool needs_project = false;
};

}  // namespace train
