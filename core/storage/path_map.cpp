#include "core/storage/path_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <climits>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/os/paths.hpp"
#include "core/spec/by_path.hpp"
#include "core/storage/grantor.hpp"
#include "core/storage/uri_traits.hpp"

namespace train {
namespace {

constexpr std::string_view kSchemeSeparator = "://";

bool looks_like_config_file(const std::string& path) {
  constexpr std::array kExtensions{".config", ".cfg",   ".conf", ".gin",  ".ini",
                                   ".json",   ".pbtxt", ".toml", ".yaml", ".yml"};
  const auto ends_path = [&](const char* extension) { return path.ends_with(extension); };
  return contains(path, "/") && std::ranges::any_of(kExtensions, ends_path);
}

// Where "://" is, if it is near enough to the start of `text` to end the scheme of a store. Otherwise npos.
std::size_t find_scheme_end(std::string_view text) {
  constexpr std::string_view kMaxSchemeLength = "https://";
  return text.substr(0, kMaxSchemeLength.size()).find(kSchemeSeparator);
}

bool starts_with_scheme(std::string_view text) {
  const auto scheme_end = find_scheme_end(text);
  return scheme_end != std::string_view::npos && only_alnum_or(text.substr(0, scheme_end), "");
}

// The length of the location that `text` starts with. `rule` is the --map rule that matches it, or null.
std::size_t location_length(std::string_view text, const MapRule* rule) {
  // The part that the rule matched belongs to the location even if it holds a delimiter, such as a space.
  const auto matched = rule ? trim_trailing(rule->first, '/').size() : 0;
  const auto word = text.substr(0, text.find_first_of(kPathDelimiters, matched));

  const auto scheme_end = find_scheme_end(text);
  const auto after_scheme = scheme_end == std::string_view::npos ? 0 : scheme_end + kSchemeSeparator.size();
  const auto next_scheme_end = word.find(kSchemeSeparator, after_scheme);
  if (next_scheme_end == std::string_view::npos) return word.size();

  // In a list such as gs://a/x:gs://b/y, the next URI is a location of its own.
  const auto separator = text.find_last_of(":=", next_scheme_end - 1);
  return std::max<std::size_t>(1, std::min(separator, next_scheme_end));
}

bool follows_quote(std::string_view text, std::size_t at) {
  return at > 0 && (text[at - 1] == '"' || text[at - 1] == '\'');
}

StringMap with_uri_twins(const StringMap& rules) {
  auto all = rules;
  for (const auto& [from, to] : rules) {
    const auto uri = bucket_path_as_uri(from);
    if (uri && from != to) all.emplace(*uri, to);
  }
  return all;
}

}  // namespace

PathMapper::PathMapper(JobSpec spec, const DataAccess& access, std::string backend, Notices& notices)
    : spec_(std::move(spec)), access_(access), backend_(std::move(backend)), notices_(notices) {}

void PathMapper::map_job() {
  resolve_local_map_targets();
  text_rules_ = with_uri_twins(spec_.path_map);
  for (auto& mount : spec_.mounts) map_mount(mount);
  own_volumes_ = OwnVolumes(spec_);
  map_job_dir();
  // Only now, so that a job dir below a copy's source stays in the store.
  for (const auto& mount : spec_.mounts) {
    if (!mount.is_copy) continue;
    const auto job_dir = is_remote(spec_.job_dir) ? try_parse_uri(spec_.job_dir) : std::nullopt;
    if (job_dir && !job_dir->is_azure() && !parse_uri(mount.source).below(*job_dir).value_or("").empty()) {
      copied_job_dir_ = job_dir;
    }
    index_mount(mount);
  }

  spec_.code.setup = rewrite_text(spec_.code.setup, TextKind::shell);
  map_program(spec_.program);
  map_variables(spec_.env);
  map_arguments(spec_.args);
  for (auto& folder : spec_.save_dirs) folder = with_fixed_paths(folder);
  for (auto& folder : spec_.metrics_dirs) folder = with_fixed_paths(folder);
  for (auto& [kind, role] : spec_.roles) {
    auto& program = role.program;
    auto& arguments = role.args;
    if (program) map_program(*program);
    map_variables(role.env);
    if (arguments) map_arguments(*arguments);
  }
}

std::string PathMapper::rewrite(std::string_view text) { return rewrite_text(text, TextKind::plain); }

JobSpec PathMapper::mapped_spec() const {
  auto buckets = bucket_mounts_;
  keep_last_by_path(buckets);

  auto spec = spec_;
  spec.mounts.insert(spec.mounts.end(), buckets.begin(), buckets.end());
  return spec;
}

// Drops file://. A replica on this machine runs in another folder, so it also needs the path to be absolute.
void PathMapper::resolve_local_map_targets() {
  for (auto& [from, to] : spec_.path_map) {
    const auto uri = try_parse_uri(to);
    if (!uri || uri->kind != Uri::Kind::local) continue;
    to = runs_on_this_machine() ? absolute_path(uri->path) : uri->path;
  }
}

void PathMapper::map_mount(Mount& mount) {
  mount.source = as_own_path(apply_map(spec_.path_map, mount.source));
  mount.path = normal_path(mount.path);

  const auto source = parse_uri(mount.source);
  const bool is_local = source.kind == Uri::Kind::local;
  const bool may_leave_store = !is_local && contains(split(source.path, "/"), "..");
  // This machine signs for such a copy, so the backend need not be able to mount it.
  const bool is_downloaded = mount.is_copy && has_grants(source);
  if ((!source.query.empty() && !is_downloaded) || may_leave_store) {
    throw usage_error(fmt::format("cannot mount {}", mount.source),
                      "a mount's source cannot have a query or '..'; its credentials come from a Secret");
  }
  if (!is_downloaded) check_mountable(source);
  if (is_local && runs_on_this_machine() && !path_exists(source.path))
    throw usage_error(source.path + " does not exist").at("--mount");
  if (mount.is_copy) return;

  index_mount(mount);
  const auto real_mount_path = access_.fixed_path ? fixed_paths_.at(mount.path) : mount.path;
  if (real_mount_path != mount.path) {
    notices_.note(fmt::format("backend {} has no mount at {}, so that path is rewritten to {}", backend_, mount.path,
                              real_mount_path));
  }
}

void PathMapper::index_mount(const Mount& mount) {
  mount_index_.add(mount);
  if (access_.fixed_path) fixed_paths_.emplace(mount.path, access_.fixed_path(mount));
}

std::string PathMapper::mount_if_needed(const Uri& uri) {
  if (!mount_index_.path_of(uri)) {
    spec_.mounts.push_back(automatic_mount(uri, /*read_only=*/false));
    index_mount(spec_.mounts.back());
  }

  const auto path = mount_index_.path_of(uri);
  if (!path) throw Error(ErrorKind::bug, "the new mount does not hold " + uri.text());
  return *path;
}

// A job dir is one path, whatever characters it holds, so it is not searched for locations as other text is.
void PathMapper::map_job_dir() {
  const auto original = spec_.job_dir;
  auto job_dir =
      bucket_path_as_uri(original) ? map_bucket_path(original) : reach_bucket_path(apply_map(spec_.path_map, original));
  job_dir = as_own_path(job_dir);
  constexpr std::string_view kOwnHome = "slurm://~";
  if (access_.has_own_folders && job_dir.starts_with(kOwnHome)) job_dir.replace(0, kOwnHome.size(), "~");
  if (access_.mounts_job_dir) {
    const auto uri = try_parse_uri(job_dir);
    if (uri && access_.can_mount(uri->kind)) mount_if_needed(*uri);
  }

  // A job dir that train itself writes to needs no mount, unless the job has one for it anyway.
  const auto uri_of_job_dir =
      is_remote(job_dir) ? parse_location(job_dir, Origin::as_written, TextKind::plain) : std::nullopt;
  const bool train_writes_there = !spec_.save_dirs.empty() || (spec_.keeps_logs && access_.can_mount(Uri::Kind::local));
  const bool needs_no_mount =
      train_writes_there && uri_of_job_dir && uri_of_job_dir->is_azure() && !mount_index_.path_of(*uri_of_job_dir);
  if (is_remote(job_dir) && !needs_no_mount) {
    const auto origin = job_dir == original ? Origin::as_written : Origin::map_rule;
    job_dir = through_mount(job_dir, origin, TextKind::plain);
  }
  job_dir = with_fixed_paths(job_dir);
  if (job_dir != original) notices_.note(fmt::format("path: {} -> {}", original, job_dir));

  const bool is_on_this_machine = runs_on_this_machine() && !job_dir.empty() && !is_remote(job_dir);
  spec_.job_dir = is_on_this_machine ? absolute_path(job_dir) : job_dir;
}

// A module or a script is part of the job's code, so only commands can name storage.
void PathMapper::map_program(Program& program) {
  if (program.kind != Program::Kind::command && program.kind != Program::Kind::shell) return;
  const auto kind = program.kind == Program::Kind::shell ? TextKind::shell : TextKind::plain;
  for (auto& word : program.words) word = rewrite_text(word, kind);
}

void PathMapper::map_variables(StringMap& variables) {
  for (auto& [name, value] : variables) value = rewrite_text(value, TextKind::plain);
}

void PathMapper::map_arguments(Strings& arguments) {
  for (auto& argument : arguments) {
    const auto original = argument;
    argument = rewrite_text(original, TextKind::plain);
    if (argument == original || !looks_like_config_file(argument)) continue;

    const auto location = split(original, "=").back();
    notices_.warn(fmt::format(
        "{0} looks like a config file, and paths inside it are not rewritten; send a copy with --file {1}={0}",
        location, base_name(location)));
  }
}

std::string PathMapper::rewrite_text(std::string_view text, TextKind kind) {
  std::string result;
  std::size_t at = 0;
  while (at < text.size()) {
    const auto replacement = can_start_path(text, at) ? replace_start(text.substr(at), kind) : std::nullopt;
    if (!replacement) {
      result += text[at];
      ++at;
      continue;
    }

    const auto original = text.substr(at, replacement->length);
    if (replacement->text != original) {
      if (kind == TextKind::shell && !follows_quote(text, at)) warn_if_quotes_are_needed(original, replacement->text);
      note_rewrite(original, replacement->text);
    }
    result += replacement->text;
    at += original.size();
  }
  return with_fixed_paths(result);
}

std::optional<PathMapper::Replacement> PathMapper::replace_start(std::string_view text, TextKind kind) {
  // A file that is sent with the job lands in its working directory.
  for (const auto& file : spec_.code.files) {
    const auto other_spelling = bucket_uri_as_path(file.replaces).value_or("");
    if (!starts_with_path(text, file.replaces) && !starts_with_path(text, other_spelling)) continue;
    const bool names_something_below = text.substr(file.replaces.size()).starts_with('/');
    if (!names_something_below) return Replacement{.length = file.replaces.size(), .text = base_name(file.path)};
  }

  if (auto replacement = replace_bucket_path(text)) return replacement;

  const auto* rule = find_map_rule(text_rules_, text);
  if (!rule && !starts_with_scheme(text)) return std::nullopt;

  const auto length = location_length(text, rule);
  auto location = as_own_path(apply_map(text_rules_, std::string(text.substr(0, length))));
  if (is_remote(location)) location = through_mount(location, rule ? Origin::map_rule : Origin::as_written, kind);
  return Replacement{.length = length, .text = reach_bucket_path(location)};
}

std::optional<PathMapper::Replacement> PathMapper::replace_bucket_path(std::string_view text) {
  const auto as_uri = bucket_path_as_uri(text.substr(0, PATH_MAX));
  if (!as_uri) return std::nullopt;

  // As in location_length, what a rule matches may hold a delimiter. After that, a colon separates the paths of a list.
  const auto* rule = find_map_rule(text_rules_, *as_uri);
  const auto matched = rule ? trim_trailing(rule->first, '/').size() : 0;
  const std::string path(text.substr(0, text.find_first_of(std::string(kPathDelimiters) + ":", matched)));

  const auto mapped = map_bucket_path(path);
  const bool stays = with_fixed_paths(mapped) == with_fixed_paths(path);
  return Replacement{.length = path.size(), .text = stays ? path : mapped};
}

std::string PathMapper::map_bucket_path(const std::string& path) {
  // A rule in this very spelling says exactly what the user wants, even if that is a URI.
  if (find_map_rule(spec_.path_map, path)) {
    const auto mapped = apply_map(spec_.path_map, path);
    if (mapped == path) return path;
    return is_remote(mapped) ? through_mount(mapped, Origin::map_rule, TextKind::plain) : reach_bucket_path(mapped);
  }
  if (own_volumes_.hold(path)) return path;

  const auto as_uri = bucket_path_as_uri(path).value_or(path);
  const auto* rule = find_map_rule(spec_.path_map, as_uri);
  if (!rule) return reach_bucket_path(path);
  if (rule->first == rule->second) return path;

  const auto mapped = apply_map(spec_.path_map, as_uri);
  if (!is_remote(mapped)) return reach_bucket_path(mapped);
  const auto in_other_bucket = bucket_uri_as_path(mapped);
  if (in_other_bucket && !is_in_own_volume(spec_, *in_other_bucket)) return reach_bucket_path(*in_other_bucket);

  // The program opens a file here, so it needs a mount even for a store that frameworks read by themselves.
  const auto uri = try_parse_uri(mapped);
  if (!uri || !uri->query.empty() || !access_.can_mount(uri->kind)) {
    throw usage_error(
        fmt::format("--map moves {} to {}, which backend {} cannot mount", path, cut_query(mapped).first, backend_),
        fmt::format("write it as {} if the program can read a URI, or else {}", as_uri, access_.remedy));
  }
  return mount_if_needed(*uri) + (path.ends_with('/') ? "/" : "");
}

std::string PathMapper::reach_bucket_path(const std::string& path) {
  const auto as_uri = bucket_path_as_uri(path);
  if (!as_uri || own_volumes_.hold(path)) return path;
  const auto uri = parse_location(*as_uri, Origin::as_written, TextKind::plain);
  if (!uri) return path;

  const auto in_mount = mount_index_.path_of(*uri);
  if (in_mount) return *in_mount + (path.ends_with('/') ? "/" : "");

  const auto bucket = uri->root().text();
  const auto folder = bucket_uri_as_path(bucket).value_or(path);
  if (!access_.can_mount(Uri::Kind::gcs)) {
    const bool is_mounted_here = runs_on_this_machine() && is_folder(folder);
    if (!is_mounted_here) {
      notices_.warn(fmt::format("backend {} cannot mount {} at {}; {}", backend_, bucket, folder, access_.remedy));
    }
  } else if (!access_.fixed_path) {
    // At its usual path, so that paths which are written in the code work too. The one backend that chooses its own
    // paths for buckets has them all there already.
    bucket_mounts_.push_back({.source = bucket, .path = folder});
    notices_.note(fmt::format("{} is mounted at {}", bucket, folder));
  }
  return path;
}

std::string PathMapper::through_mount(const std::string& location, Origin origin, TextKind kind) {
  const auto uri = parse_location(location, origin, kind);
  // A URL with a query carries its own credentials, which a mount would lose.
  if (!uri || uri->kind == Uri::Kind::local || !uri->query.empty()) return location;

  const char* trailing_slash = location.ends_with('/') ? "/" : "";
  // What the program wrote to the copy would be lost.
  if (copied_job_dir_ && copied_job_dir_->below(*uri)) return location;
  const auto path = mount_index_.path_of(*uri);
  if (path) return *path + trailing_slash;

  if (is_read_by_frameworks(*uri)) {
    const auto bucket = uri->root().text();
    const bool is_new = unmounted_set_.insert(bucket).second;
    if (is_new) unmounted_.push_back(bucket);
    return location;
  }

  // With --map URI=URI, the user says that the program can read this one too.
  const auto* rule = find_map_rule(spec_.path_map, location);
  if (rule && rule->first == rule->second) return location;

  check_mountable(*uri);
  return mount_if_needed(*uri) + trailing_slash;
}

std::optional<Uri> PathMapper::parse_location(const std::string& location, Origin origin, TextKind kind) {
  // Parsing a URL decodes its escapes, so that a%20b.csv becomes the file "a b.csv" in the mount. In shell text, a
  // decoded space or semicolon would change the command, so each "%" is escaped once more and comes out as it was
  // written. The result of a --map rule is decoded there too: apply_map has escaped the part that the job wrote.
  const bool keeps_escapes =
      kind == TextKind::shell && origin == Origin::as_written && location.starts_with("https://");
  const auto text = keeps_escapes ? replace_all(location, "%", "%25") : location;

  try {
    return try_parse_uri(text);
  } catch (const Error&) {
    // A bad name may be a template such as gs://$BUCKET, for the program to fill in. But only train reads pvc://.
    const bool may_be_template = origin == Origin::as_written && !location.starts_with("pvc://");
    if (!may_be_template) throw;
    return std::nullopt;
  }
}

std::string PathMapper::as_own_path(const std::string& location) const {
  constexpr std::string_view kRoot = "slurm:///";
  return access_.has_own_folders && location.starts_with(kRoot) ? location.substr(kRoot.size() - 1) : location;
}

std::string PathMapper::with_fixed_paths(const std::string& text) const {
  if (!access_.fixed_path) return text;

  std::string result;
  split_at_paths(text, fixed_paths_, [&](std::string_view piece, const std::string* fixed_path) {
    result += fixed_path ? std::string_view(*fixed_path) : piece;
  });
  return result;
}

void PathMapper::check_mountable(const Uri& uri) const {
  if (access_.can_mount(uri.kind)) return;

  const auto source = uri.kind == Uri::Kind::local ? uri.path : uri.root().text();
  auto hint = access_.remedy;
  if (uri.is_azure()) hint += fmt::format("; or, if the program opens it by itself, pass --map {0}={0}", source);
  throw usage_error(fmt::format("backend {} cannot mount {}", backend_, source), hint);
}

void PathMapper::warn_if_quotes_are_needed(std::string_view original, const std::string& replacement) {
  const auto path = with_fixed_paths(replacement);
  if (contains(path, " ")) {
    notices_.warn(fmt::format("{} becomes '{}', so it needs quotes in shell text", original, path));
  }
}

void PathMapper::note_rewrite(std::string_view original, const std::string& replacement) {
  constexpr std::size_t kMaxShown = 50;
  ++rewrite_count_;
  if (rewrite_count_ <= kMaxShown) {
    notices_.note(fmt::format("path: {} -> {}", original, with_fixed_paths(replacement)));
  } else if (rewrite_count_ == kMaxShown + 1) {
    notices_.note("more paths are rewritten in the same way");
  }
}

}  // namespace train
