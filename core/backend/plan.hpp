#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/backend/job.hpp"
#include "core/base/reporter.hpp"
#include "core/document/value.hpp"
#include "core/os/files.hpp"
#include "core/storage/uri.hpp"

namespace train {

struct Context;
struct Plan;

// A secret that rendering cannot know, because finding it takes a login.
struct SecretLookup {
  // What a dry run shows in its place.
  std::string placeholder;
  std::function<std::string(Context&)> fetch;
  // Whether it can be fetched only once the Plan's uploads are done.
  bool needs_uploads = false;
};

// One value in a Plan.
struct PlanPath {
  enum class Section : std::uint8_t { body, secrets, shared };

  Section section = Section::body;
  // Which object, in the sections that hold several.
  std::size_t object = 0;
  // The keys of maps, and positions in lists, from that object down.
  Strings keys;
};

struct PlanStyle {
  // Unset for the Plan's native form.
  std::optional<bool> json;
  bool show_secrets = false;
};

// Printers for a Plan that is one request. Each is named after the form that it prints by default.
std::string print_body_as_json(const Plan& plan, const PlanStyle& style);
std::string print_body_as_yaml(const Plan& plan, const PlanStyle& style);

// What a backend will send for a job. A dry run prints the same Plan that a submit sends.
struct Plan {
  struct Upload {
    Uri uri;
    // Null for a small file, whose content is `text`.
    std::shared_ptr<const File> file;
    std::string text;
    // Whether its container or share is created if it is missing.
    bool creates_store = false;
  };
  struct SecretSlot {
    PlanPath path;
    SecretLookup lookup;
  };

  // Gives the text of a dry run.
  std::string (*print)(const Plan& plan, const PlanStyle& style) = print_body_as_json;
  // The job itself.
  Value body;
  // Objects that are created and deleted with the job.
  List owned;
  // Owned objects that hold secret values. A dry run prints them only with --show-secrets.
  List secrets;
  // What a dry run calls those objects, as in "the Secret a-env".
  Strings secret_names;
  // Objects that are created if they are missing, and that outlive the job.
  List shared;
  std::vector<Upload> uploads;
  std::vector<SecretSlot> secret_slots;
  // As JobStatus::job_dir, where only rendering can tell that. Otherwise empty.
  std::string job_dir;
  // What a submit does and a dry run cannot show, as in "upload 3 MiB of code".
  Strings submit_only_steps;
  Notices notices;
};

// Writes the placeholder at `path`, whose parent must exist, and records the path so that a submit can fill it in.
// Only recorded paths are filled, so user text that spells a placeholder never becomes a secret.
void reserve_secret(Plan& plan, PlanPath path, SecretLookup lookup);

// The value at `path`, or null if there is none.
Value* find_in_plan(Plan& plan, const PlanPath& path);

// The job's record, with the place to which `plan` uploads the code.
Value record_with_code_location(const Job& job, const Plan& plan);

}  // namespace train
