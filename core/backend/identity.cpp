#include "core/backend/identity.hpp"

#include <set>
#include <utility>

#include "core/base/digest.hpp"
#include "core/document/json.hpp"
#include "core/os/paths.hpp"
#include "core/spec/spec_file.hpp"
#include "core/storage/uri.hpp"

// Running jobs carry their digest, so a change to what is hashed here makes a repeated submit a conflict.
namespace train {
namespace {

constexpr std::size_t kDigestDigits = 32;
constexpr std::size_t kPartDigits = 4;

void keep_base_name(std::string& path) {
  if (path.empty() || is_remote(path)) return;
  // Made absolute first, so that "." has a name too.
  path = base_name(absolute_path(path));
}

void keep_script_base_name(Program& program) {
  if (program.kind == Program::Kind::script) keep_base_name(program.words.at(0));
}

// The same code in another checkout is the same job.
JobSpec without_local_folders(JobSpec spec) {
  if (!spec.code.source.empty()) spec.code.source = ".";
  keep_base_name(spec.code.package_path);
  keep_base_name(spec.code.requirements);
  for (auto& package : spec.code.packages) keep_base_name(package);
  for (auto& file : spec.code.files) keep_base_name(file.path);

  keep_script_base_name(spec.program);
  for (auto& [kind, role] : spec.roles) {
    auto& program = role.program;
    if (program) keep_script_base_name(*program);
  }
  return spec;
}

// A worker pool's local code is hashed in the form that jobs which are already running have: what it installs is a
// setup command, its extra folders count through the archive, and its shell does not count.
JobSpec with_installs_as_setup(JobSpec spec) {
  auto& code = spec.code;
  code.extra_folders.clear();
  code.runs_scripts_with_bash = false;

  Strings to_install;
  for (const auto& requirement : code.extra_requirements) to_install.push_back(shell_quote(requirement));
  if (code.installs_source) to_install.emplace_back(".");
  if (to_install.empty() || !code.setup.empty()) return spec;

  code.setup = "python3 -m pip install --quiet " + join(to_install, " ");
  code.extra_requirements.clear();
  code.installs_source = false;
  return spec;
}

std::string short_hash(const Value& value, std::size_t digits) {
  return sha256_hex(to_canonical_json(value)).substr(0, digits);
}

// The hashes in Identity::parts, by setting.
StringMap parse_parts(const std::string& parts) {
  StringMap hashes;
  for (const auto& part : split(parts, ",")) {
    auto entry = split_once(part, ":");
    if (entry) hashes.insert(std::move(*entry));
  }
  return hashes;
}

}  // namespace

Identity identify(const JobSpec& spec, const std::string& code_digest, const StringMap& backend_settings) {
  auto settings = write_spec(with_installs_as_setup(without_local_folders(spec)));
  settings.erase("apiVersion");
  // `run` turns it on by default, and must still attach to a job from before it did.
  settings.erase("keepLogs");
  if (!code_digest.empty()) settings.slot("code").set("digest", code_digest);
  for (const auto& [flag, value] : backend_settings) settings.set("--" + flag, value);

  Strings parts;
  for (const auto& [key, value] : settings.members()) parts.push_back(key + ":" + short_hash(value, kPartDigits));
  return {.digest = "v1-" + short_hash(settings, kDigestDigits), .parts = join(parts, ",")};
}

Strings differences(const Identity& a, const Identity& b) {
  if (a.parts.empty() || b.parts.empty()) return {};
  const auto left = parse_parts(a.parts);
  const auto right = parse_parts(b.parts);

  std::set<std::string> keys;
  for (const auto& [key, hash] : left) keys.insert(key);
  for (const auto& [key, hash] : right) keys.insert(key);

  Strings different;
  for (const auto& key : keys) {
    if (lookup(left, key) != lookup(right, key)) different.push_back(key);
  }
  return different;
}

}  // namespace train
