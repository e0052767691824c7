#include "backends/common/native/import.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/native/script.hpp"
#include "core/auth/logins.hpp"
#include "core/base/key_like.hpp"
#include "core/base/redaction.hpp"
#include "core/os/paths.hpp"
#include "core/spec/by_path.hpp"
#include "core/spec/names.hpp"
#include "core/storage/grantor.hpp"
#include "core/storage/uri_traits.hpp"

namespace train {
namespace {

// Whether words that are added to the end of `command` become arguments of a program.
bool ends_in_simple_command(const std::string& command) {
  const auto last_line = trim(split(command, "\n").back());
  const auto last_word = split(last_line, " ").back();
  const bool ends_compound = contains({"done", "fi", "esac", "}", ")", "EOF"}, last_word);
  return !ends_compound && !last_line.ends_with('&') && !last_line.ends_with(';') && !contains(" " + last_line, " #");
}

// What a shell makes of a word in which it expands nothing.
std::optional<std::string> literal_value(const std::string& word) {
  const bool is_quoted = word.size() > 1 && word.front() == word.back() && contains("'\"", word.substr(0, 1));
  const auto value = is_quoted ? word.substr(1, word.size() - 2) : word;
  const auto* special = word.starts_with('\'') ? "'" : "'\"$`\\;";
  return value.find_first_of(special) == std::string::npos ? std::optional(value) : std::nullopt;
}

}  // namespace

Fields native_fields(const Field& map, const Strings& known_keys) { return {map, known_keys, Fields::Spelling::exact}; }

int count_under(const Fields& fields, std::string_view key, int least, int otherwise) {
  const auto field = fields[key];
  return field ? field->integer(least, kMaxReplicas) : otherwise;
}

bool looks_like_credential(const std::string& name, const std::string& value) {
  // Shorter values cannot be masked. A tokenizer's tokens are written like <eos> or [PAD].
  constexpr std::size_t kShortestSecret = 6;
  if (value.size() < kShortestSecret || value.starts_with('<') || value.starts_with('[')) return false;

  const auto key = "_" + upper(name);
  const auto ends_key = [&](const char* ending) { return key.ends_with(ending); };
  static constexpr std::array kEndings{"_TOKEN",      "_PASSWORD",   "_PASSWD",      "_SECRET",           "_API_KEY",
                                       "_SECRET_KEY", "_ACCESS_KEY", "_ACCOUNT_KEY", "_CONNECTION_STRING"};
  return contains(credential_variable_names(), name) || std::ranges::any_of(kEndings, ends_key) ||
         (ends_key("_KEY") && may_be_key(value));
}

Error mpi_error(const Field& field, std::string_view what) {
  return field.error(fmt::format("{} needs MPI, and train does not run MPI jobs", what),
                     "start the program with torchrun or TF_CONFIG instead, or keep this job on its own service");
}

Error rendered_file_error(const Field& field, const std::string& job_name) {
  return field.error("train itself rendered this file, and it holds train's launcher rather than a job",
                     fmt::format("run that job again with `train rerun {}`, or save it with --dry-run=spec",
                                 job_name.empty() ? "NAME" : shell_quote(job_name)));
}

bool JobImport::destination_has(Feature feature) const {
  return !request_.destination || supports(request_.destination->capabilities, feature);
}

std::string JobImport::destination_name() const {
  return request_.destination ? "backend " + request_.destination->name : "a job file";
}

bool JobImport::sends_code() const {
  const auto& code = given().code;
  const bool is_given = !code.source.empty() || !code.package_path.empty() || !code.packages.empty();
  return is_given || (job.needs_project && request_.may_send_project);
}

bool JobImport::is_supplied(const std::string& path) const {
  const auto holds_it = [&](const Mount& mount) { return path_below(normal_path(mount.path), path).has_value(); };
  return std::ranges::any_of(given().mounts, holds_it) || find_map_rule(given().path_map, path);
}

void JobImport::ignore(const Field& field, std::string_view reason) {
  if (field.value().empty()) return;
  const auto why = reason.empty() ? destination_name() + " has nothing like it" : std::string(reason);
  job.notices.ignored(fmt::format("{} is ignored: {}", field.location(), why));
}

void JobImport::ignore_unread(const Fields& fields) {
  for (const auto& field : fields.unread()) ignore(field);
}

void JobImport::keep_at_home(const Field& field, const Strings& path, Value value) {
  if (!is_at_home_) {
    ignore(field);
  } else if (request_.has_overlay) {
    ignore(field, "the job has an --overlay, which can set it");
  } else {
    auto* slot = &spec.overlay;
    for (const auto& key : path) slot = &slot->slot(key);
    *slot = std::move(value);
  }
}

void JobImport::require(const Field& field, std::string_view problem, std::string_view remedy) {
  auto message = fmt::format("{}: {}; {}", field.location(), problem, remedy);
  const auto has_same_remedy = [&](const std::string& earlier) { return earlier.ends_with(remedy); };
  if (std::ranges::none_of(job.missing, has_same_remedy)) job.missing.push_back(std::move(message));
}

void JobImport::name_after_file(const std::string& path) {
  if (!spec.name.empty()) return;
  const std::string stem = Path(path).stem();
  const bool makes_a_name = !stem.empty() && is_alpha(stem.front()) && only_alnum_or(stem, "-_");
  spec.name = makes_a_name ? stem : "job";
  job.name_is_prefix = true;
}

void JobImport::set_nodes(int nodes, const Size& size) {
  spec.roles[RoleKind::chief] = {.size = size};
  if (nodes == 1) return;
  spec.roles[RoleKind::worker] = {.replicas = nodes - 1, .size = size};
  set_success(SuccessRule::all);
}

void JobImport::set_success(SuccessRule rule) {
  if (destination_has(Feature::success_choice)) spec.success = rule;
}

void JobImport::set_flag(const Setting& setting, const std::string& value) {
  job.flags[std::string(setting.name)] = value;
}

void JobImport::place_at_home(const Field& field, const Setting& setting, const std::string& value) {
  if (is_at_home_) {
    set_flag(setting, value);
  } else {
    ignore(field, "the target says where a job runs");
  }
}

void JobImport::add_label(const Field& label) {
  const auto value = label.value().is_null() ? "" : label.text();
  try {
    check_label(label.key(), value);
    spec.labels[label.key()] = value;
  } catch (const Error&) {
    ignore(label, "a job's label has only lower-case letters, digits, _ and -");
  }
}

void JobImport::add_variable(const Field& field, const std::string& name, const std::string& value,
                             StringMap& variables) {
  if (!is_variable_name(name)) {
    ignore(field, "a variable's name has only letters, digits and _");
  } else if (looks_like_credential(name, value) && destination_has(Feature::caller_secrets)) {
    add_secret(name, value);
  } else if (!given().secrets.contains(name)) {
    if (looks_like_credential(name, value)) {
      register_secret(value);
      job.notices.warn(
          fmt::format("{} has no secrets, so every reader of the job can see {}", destination_name(), name));
    }
    variables[name] = value;
  }
}

std::string JobImport::without_credentials(const Field& field, const std::string& script) {
  StringMap moved;
  auto lines = split(script, "\n");
  for (auto& line : lines) {
    const auto assignment = split_assignment(line);
    if (!assignment) continue;
    const auto& name = assignment->name;
    const auto word = cut(assignment->value, " ").first;
    const auto value = literal_value(word);
    if (!value || !looks_like_credential(name, *value)) continue;

    register_secret(*value);
    // A secret has one value.
    if (moved.emplace(name, *value).first->second != *value) continue;
    add_variable(field, name, *value, spec.env);
    line = replace_all(line, name + "=" + word, fmt::format("{0}=\"${0}\"", name));
  }
  return join(lines, "\n");
}

void JobImport::add_secret(const std::string& name, const std::string& value) {
  register_secret(value);
  if (given().env.contains(name) || given().secrets.contains(name)) return;
  spec.secrets[name] = {};
  if (!value.empty()) job.secret_values[name] = value;
}

bool JobImport::attach(const Field& field, Mount mount) {
  if (std::ranges::count(given().mounts, mount.path, &Mount::path) > 0) return true;

  const auto mapped = apply_map(given().path_map, mount.source);
  std::optional<Uri> source;
  try {
    source = try_parse_uri(mapped);
  } catch (const Error& error) {
    throw error.at(field.location());
  }

  const auto* destination = request_.destination;
  const bool can_mount = source && source->query.empty() && (!destination || destination->data.can_mount(source->kind));
  const bool is_copied_here = source && source->kind == Uri::Kind::local && mount.is_copy && runs_here();
  const bool can_copy = source && (has_grants(*source) || is_copied_here) && destination_has(Feature::copied_mounts);
  const bool is_absent = can_mount && source->kind == Uri::Kind::local &&
                         !(destination && destination->data.has_own_folders) && !path_exists(source->path);
  if (is_absent || (!can_mount && !(can_copy && (mount.read_only || mount.is_copy)))) {
    const auto shown = cut_query(mapped).first;
    require(field, is_absent ? "there is no " + shown : fmt::format("{} cannot mount {}", destination_name(), shown),
            fmt::format("say where that data is now, with --map {}",
                        shell_quote(cut_query(mount.source).first + "=LOCATION")));
    return false;
  }

  const bool was_to_be_copied = mount.is_copy;
  mount.is_copy = can_copy && (was_to_be_copied || !can_mount);
  // Writing to a copy never changed its source. Where a mount cannot be read-only, that is not worth a warning.
  mount.read_only = mount.read_only && !mount.is_copy;
  if (was_to_be_copied && !mount.is_copy && !runs_here()) mount.read_only = true;
  put_by_path(spec.mounts, std::move(mount));
  return true;
}

void JobImport::use_as_job_dir(const Field& field, const std::string& location) {
  const auto& job_dir = given().job_dir.empty() ? location : given().job_dir;
  if (job_dir.empty()) return;
  if (!given().job_dir.empty() && !location.empty()) {
    job.notices.note(fmt::format("results go to the job dir {}, not to {}", job_dir, location));
  }

  const auto mapped = apply_map(given().path_map, job_dir);
  const auto uri = try_parse_uri(mapped);
  const bool is_in_store = uri && uri->kind != Uri::Kind::local;
  // A folder that the file names is on the old service's machines.
  const bool needs_mount = is_in_store || (uri && given().job_dir.empty());
  if (needs_mount && request_.destination && !request_.destination->data.can_mount(uri->kind)) {
    require(field,
            fmt::format("the program writes its results as files, and {} cannot mount {}", destination_name(), mapped),
            "give a --job-dir that it can");
    return;
  }

  spec.job_dir = job_dir;
  // Any other store is mounted without being asked.
  const auto holds_it = [&](const Mount& mount) { return path_below(mount.source, job_dir).has_value(); };
  if (is_in_store && is_read_by_frameworks(*uri) && std::ranges::none_of(spec.mounts, holds_it)) {
    spec.mounts.push_back({.source = job_dir, .path = "/mnt/results"});
  }
}

void JobImport::require_image(const Field& field, std::string_view problem) {
  if (!given().image.empty() || runs_here()) return;
  if (request_.destination) throw field.error(std::string(problem), "give --image");
  require(field, problem, "give --image");
}

std::string JobImport::with_arguments(const Field& field, const std::string& command) {
  auto text = trim(command);
  if (!request_.has_arguments || reads_arguments(text)) return text;
  if (!ends_in_simple_command(text)) {
    throw field.error("the words after -- cannot be added to the end of this command", "put \"$@\" where they belong");
  }
  return text + " \"$@\"";
}

}  // namespace train
