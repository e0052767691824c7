#include "core/backend/identity.hpp"

#include "core/base/digest.hpp"
#include "core/code/bundle.hpp"
#include "core/document/json.hpp"
#include "core/os/paths.hpp"
#include "core/spec/spec_file.hpp"

namespace train {
namespace {

void forget_folder(std::string& path) {
  if (!path.empty() && !is_remote(path)) path = base_name(absolute_path(path));
}

void forget_folder(Program& program) {
  if (program.kind == Program::Kind::script) forget_folder(program.words.at(0));
}

JobSpec without_local_folders(JobSpec spec) {
  if (!spec.code.source.empty()) spec.code.source = ".";
  forget_folder(spec.code.package_path);
  forget_folder(spec.code.requirements);
  for (auto& package : spec.code.packages) forget_folder(package);
  for (auto& file : spec.code.files) forget_folder(file.path);
  forget_folder(spec.program);
  for (auto& [kind, role] : spec.roles) {
    if (role.program) forget_folder(*role.program);
  }
  return spec;
}

StringMap parse_parts(const std::string& parts) {
  StringMap hashes;
  for (const auto& part : split(parts, ",")) {
    if (auto entry = split_once(part, ":")) hashes.insert(std::move(*entry));
  }
  return hashes;
}

}  // namespace

Identity identify(const JobSpec& spec, const std::string& code_digest, const StringMap& chosen) {
  auto settings = write_spec(without_local_folders(spec));
  if (!code_digest.empty()) settings.slot("code").set("digest", code_digest);
  settings.erase("apiVersion");
  for (const auto& [flag, value] : chosen) settings.set("--" + flag, value);
  Strings parts;
  for (const auto& [key, value] : settings.members())
    parts.push_back(key + ":" + sha256_hex(to_canonical_json(value)).substr(0, 4));
  return {"v1-" + sha256_hex(to_canonical_json(settings)).substr(0, 32), join(parts, ",")};
}

Strings differences(const Identity& a, const Identity& b) {
  if (a.parts.empty() || b.parts.empty()) return {};
  const auto left = parse_parts(a.parts);
  const auto right = parse_parts(b.parts);
  auto all = left;
  all.insert(right.begin(), right.end());
  Strings keys;
  for (const auto& [key, hash] : all) {
    if (lookup(left, key) != lookup(right, key)) keys.push_back(key);
  }
  return keys;
}

}  // namespace train
