#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "core/base/reporter.hpp"
#include "core/document/value.hpp"
#include "core/os/files.hpp"
#include "core/storage/uri.hpp"

namespace train {

// What a backend will send for a job. A dry run prints the same Plan that a submit sends.
struct Plan {
  enum class Form : std::uint8_t { kubernetes_objects, yaml, json };
  // A secret that a submit puts in the place of its placeholder.
  struct Lookup {
    enum class Kind : std::uint8_t { signed_url, azure_key, s3_key_id, s3_secret };
    Kind kind;
    Uri uri;
  };
  struct Upload {
    Uri uri;
    // Null for a small file, whose content is `text`.
    std::shared_ptr<const File> file;
    std::string text;
    // Whether its container or share is made if it is missing.
    bool creates_store = false;
  };

  Form form = Form::json;
  // The job itself.
  Value body;
  // Objects that are created with it.
  List owned;
  // Companions that hold secret values, which a dry run leaves out unless asked.
  List secrets;
  // Objects that are created if they are missing, and that outlive the job.
  List shared;
  std::vector<Upload> uploads;
  std::vector<Lookup> lookups;
  // What only a submit does, as in "upload 3 MiB of code".
  Strings submit_only_steps;
  Notices notices;
};

struct PlanStyle {
  // Unset for the Plan's native form.
  std::optional<bool> json;
  bool show_secrets = false;
};

std::string print_plan(const Plan& plan, const PlanStyle& style);

// `value` with secrets hidden in every string.
Value redacted(Value value);

}  // namespace train
