#include "core/storage/path_map.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/percent.hpp"
#include "core/os/paths.hpp"

namespace train {
namespace {

using Kind = Uri::Kind;

// What stands around a path in arguments, shell text and config files.
constexpr std::string_view kDelimiters = " \t\r\n,;'\"`()[]{}<>|&";

bool starts_path(std::string_view text, std::size_t at) {
  if (at == 0) return true;
  const char before = text[at - 1];
  // A URI may follow a flag's letter or a comma alike, but /data is no path in /old/data or in gs://data.
  if (text[at] != '/') return !only_alnum_or({&before, 1}, "+/.");
  return kDelimiters.find(before) != std::string_view::npos || before == '=' ||
         (before == ':' && !text.substr(at).starts_with("//"));
}

// Whether a path that ends just before `text[at]` is whole, and not the start of a longer name.
bool ends_path(std::string_view text, std::size_t at) {
  return at == text.size() || kDelimiters.find(text[at]) != std::string_view::npos ||
         contains("/:\\", text.substr(at, 1));
}

bool has_prefix(std::string_view text, std::string_view path) {
  return !path.empty() && text.starts_with(path) && ends_path(text, path.size());
}

const StringMap::value_type* longest_prefix(const StringMap& map, std::string_view text) {
  const StringMap::value_type* best = nullptr;
  for (const auto& entry : map) {
    if (has_prefix(text, trim_trailing(entry.first, '/')) && (!best || entry.first.size() > best->first.size()))
      best = &entry;
  }
  return best;
}

bool looks_like_config(const std::string& location) {
  return std::ranges::any_of(split(".config .cfg .conf .gin .ini .json .pbtxt .toml .yaml .yml", " "),
                             [&](const std::string& end) { return location.ends_with(end); });
}

}  // namespace

void split_at_paths(std::string_view text, const Strings& paths,
                    const std::function<void(std::string_view, const std::string*)>& piece) {
  std::size_t done = 0;
  for (std::size_t at = text.find('/'); at < text.size(); at = text.find('/', std::max(at + 1, done))) {
    const std::string* best = nullptr;
    for (const auto& path : paths) {
      if (has_prefix(text.substr(at), path) && (!best || path.size() > best->size())) best = &path;
    }
    if (!best || !starts_path(text, at)) continue;
    if (at > done) piece(text.substr(done, at - done), nullptr);
    piece(*best, best);
    done = at + best->size();
  }
  if (done < text.size()) piece(text.substr(done), nullptr);
}

std::string apply_map(const StringMap& map, const std::string& location) {
  const auto* rule = longest_prefix(map, location);
  if (!rule) return location;
  const auto [address, query] = cut_query(rule->second);
  auto rest = location.substr(trim_trailing(rule->first, '/').size());
  if (address.starts_with("https://") && !location.starts_with("https://"))
    rest = replace_all(replace_all(rest, "%", "%25"), "?", "%3F");
  return trim_trailing(address, '/') + rest + (query.empty() ? "" : "?" + query);
}

std::optional<std::string> mounted_path(const std::vector<Mount>& mounts, const Uri& uri) {
  std::optional<std::string> best;
  std::size_t shortest = SIZE_MAX;
  for (const auto& mount : mounts) {
    const auto rest = parse_uri(mount.source).below(uri);
    if (!rest || rest->size() >= shortest) continue;
    shortest = rest->size();
    best = rest->empty() ? mount.path : mount.path + "/" + *rest;
  }
  return best;
}

std::string ensure_mounted(std::vector<Mount>& mounts, const Uri& uri, bool read_only) {
  if (auto path = mounted_path(mounts, uri)) return std::move(*path);
  static const Strings kFolders{"folder", "pvc", "nfs", "gs", "s3", "blob", "files"};
  // An NFS server's root is seldom exported.
  const auto root = uri.kind == Kind::nfs ? uri.root().child(split(uri.path, "/")[0]) : uri.root();
  mounts.push_back({root.text(),
                    normal_path(join({"/mnt/train", kFolders.at(static_cast<std::size_t>(uri.kind)), root.account,
                                      root.container, root.path},
                                     "/")),
                    read_only});
  return mounted_path(mounts, uri).value();
}

PathMapper::PathMapper(JobSpec spec, const DataAccess& access, std::string backend, Notices& notices)
    : spec_(std::move(spec)), access_(access), backend_(std::move(backend)), notices_(notices) {}

void PathMapper::map_job() {
  auto& spec = spec_;
  const auto& access = access_;
  auto& notices = notices_;
  const bool on_this_machine = std::ranges::count(access.mountable, Kind::local) > 0;
  for (auto& [from, to] : spec.path_map) {
    if (try_parse_uri(to).value_or(Uri{Kind::gcs}).kind == Kind::local)
      to = on_this_machine ? absolute_path(parse_uri(to).path) : parse_uri(to).path;
  }
  for (auto& mount : spec.mounts) {
    mount.source = apply_map(spec.path_map, mount.source);
    mount.path = normal_path(mount.path);
    const auto uri = parse_uri(mount.source);
    if (!uri.query.empty() || (uri.kind != Kind::local && contains(split(uri.path, "/"), ".."))) {
      throw usage_error(fmt::format("cannot mount {}", mount.source),
                        "a mount's source has no query and no '..'; its login comes from a Secret");
    }
    check_mountable(uri);
    if (uri.kind == Kind::local && !path_exists(uri.path))
      throw usage_error(uri.path + " does not exist").at("--mount");
    if (access.fixed_path && access.fixed_path(mount) != mount.path) {
      notices.note(fmt::format("backend {} has no mount at {}, so that path is rewritten to {}", backend_, mount.path,
                               access.fixed_path(mount)));
    }
  }
  if (const auto uri = access.mounts_job_dir ? try_parse_uri(apply_map(spec.path_map, spec.job_dir)) : std::nullopt) {
    if (std::ranges::count(access.mountable, uri->kind) > 0) ensure_mounted(spec.mounts, *uri, false);
  }
  // A job dir is one path, whatever characters it holds.
  const auto job_dir = apply_map(spec.path_map, spec.job_dir);
  const auto reached = relocate(is_remote(job_dir) ? reach(job_dir, job_dir != spec.job_dir, true) : job_dir);
  if (reached != spec.job_dir) notices.note(fmt::format("path: {} -> {}", spec.job_dir, reached));
  spec.job_dir = on_this_machine && !reached.empty() && !is_remote(reached) ? absolute_path(reached) : reached;
  spec.code.setup = rewrite(spec.code.setup, false);
  rewrite_all(spec.program, spec.args, spec.env);
  for (auto& [kind, role] : spec.roles) {
    Program no_program;
    Strings no_args;
    rewrite_all(role.program ? *role.program : no_program, role.args ? *role.args : no_args, role.env);
  }
}

void PathMapper::check_mountable(const Uri& uri) const {
  if (std::ranges::count(access_.mountable, uri.kind) > 0) return;
  const auto root = uri.kind == Kind::local ? uri.path : uri.root().text();
  throw usage_error(fmt::format("backend {} cannot mount {}", backend_, root),
                    uri.is_azure() ? fmt::format("{0}; or, if the program opens it by itself, give --map {1}={1}",
                                                 access_.remedy, root)
                                   : access_.remedy);
}

void PathMapper::rewrite_all(Program& program, Strings& args, StringMap& env) {
  for (auto& word : program.words) {
    if (program.kind == Program::Kind::command || program.kind == Program::Kind::shell)
      word = rewrite(word, program.kind != Program::Kind::shell);
  }
  for (auto& [name, value] : env) value = rewrite(value);
  for (auto& word : args) {
    const auto before = std::exchange(word, rewrite(word));
    if (word != before && looks_like_config(word) && contains(word, "/")) {
      const auto uri = split(before, "=").back();
      notices_.warn(fmt::format(
          "{0} looks like a config file, and paths inside it are not rewritten; send a copy with --file {1}={0}", uri,
          base_name(uri)));
    }
  }
}

std::string PathMapper::reach(const std::string& location, bool mapped, bool decode) {
  const bool template_text = !mapped && !location.starts_with("pvc://");
  std::optional<Uri> uri;
  try {
    uri = try_parse_uri(decode ? location
                               : replace_all(location, "%", location.starts_with("https://") && !mapped ? "%25" : "%"));
  } catch (const Error&) {
    if (!template_text) throw;  // otherwise it is something like gs://$BUCKET, for the program to fill in
  }
  if (!uri || uri->kind == Kind::local || !uri->query.empty()) return location;
  const auto* slash = location.ends_with('/') ? "/" : "";
  if (const auto path = mounted_path(spec_.mounts, *uri)) return *path + slash;
  if (uri->kind == Kind::gcs || uri->kind == Kind::s3) {
    if (!contains(unmounted_, uri->root().text())) unmounted_.push_back(uri->root().text());
    return location;
  }
  if (const auto* rule = longest_prefix(spec_.path_map, location); rule && rule->first == rule->second) return location;
  check_mountable(*uri);
  return ensure_mounted(spec_.mounts, *uri, false) + slash;
}

std::optional<std::pair<std::string, std::size_t>> PathMapper::match(std::string_view text, bool decode) {
  for (const auto& file : spec_.code.files) {
    if (has_prefix(text, file.replaces) && !text.substr(file.replaces.size()).starts_with('/'))
      return std::pair{base_name(file.path), file.replaces.size()};
  }
  const auto* rule = longest_prefix(spec_.path_map, text);
  const auto scheme = text.substr(0, 8).find("://");
  if (!rule && (scheme == std::string_view::npos || !only_alnum_or(text.substr(0, scheme), ""))) return std::nullopt;
  auto end = std::min(text.find_first_of(kDelimiters, rule ? trim_trailing(rule->first, '/').size() : 0), text.size());
  // In a list such as gs://a/x:gs://b/y, the next URI is one of its own.
  if (const auto next = text.substr(0, end).find("://", scheme == std::string_view::npos ? 0 : scheme + 3);
      next != std::string_view::npos) {
    end = std::max<std::size_t>(1, std::min(text.find_last_of(":=", next - 1), next));
  }
  const std::string location(text.substr(0, end));
  const auto mapped = apply_map(spec_.path_map, location);
  return std::pair{is_remote(mapped) ? reach(mapped, rule != nullptr, decode) : mapped, end};
}

std::string PathMapper::relocate(const std::string& text) const {
  if (!access_.fixed_path) return text;
  Strings paths;
  for (const auto& mount : spec_.mounts) paths.push_back(mount.path);
  std::string result;
  split_at_paths(text, paths, [&](std::string_view piece, const std::string* path) {
    result += path ? access_.fixed_path(spec_.mounts.at(path - paths.data())) : std::string(piece);
  });
  return result;
}

std::string PathMapper::rewrite(std::string_view text, bool decode) {
  constexpr std::size_t kMostReported = 50;
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const auto found = starts_path(text, at) ? match(text.substr(at), decode) : std::nullopt;
    const auto old = text.substr(at, found ? found->second : 1);
    result += found ? found->first : old;
    at += old.size();
    if (const auto path = found && !decode && found->first != old ? relocate(found->first) : "";
        contains(path, " ") && (at == old.size() || !contains("\"'", text.substr(at - old.size() - 1, 1)))) {
      notices_.warn(fmt::format("{} becomes '{}', so it needs quotes in shell text", old, path));
    }
    if (!found || found->first == old || reported_ > kMostReported) continue;
    notices_.note(++reported_ > kMostReported ? "more paths are rewritten in the same way"
                                              : fmt::format("path: {} -> {}", old, relocate(found->first)));
  }
  return relocate(result);
}

}  // namespace train
