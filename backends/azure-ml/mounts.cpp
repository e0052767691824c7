#include "backends/azure-ml/mounts.hpp"

#include <algorithm>
#include <set>

#include "backends/azure-ml/limits.hpp"
#include "backends/common/azure/settings.hpp"
#include "backends/common/command_line.hpp"
#include "core/storage/path_prefix.hpp"

namespace train::azure_ml {
namespace {

// Every text in which the program can be told of a path.
Strings texts_with_paths(const Job& job, const std::vector<Mount>& mounts) {
  const auto& spec = job.spec;
  // The slash says that the job dir is a folder.
  Strings texts{spec.job_dir + "/", spec.code.setup};
  append(texts, spec.program.words);
  append(texts, spec.args);
  for (const auto& [name, value] : spec.env) texts.push_back(value);

  for (const auto& [kind, role] : spec.roles) {
    if (role.program) append(texts, role.program->words);
    if (role.args) append(texts, *role.args);
    for (const auto& [name, value] : role.env) texts.push_back(value);
  }
  for (const auto& [name, file] : job.bundle.files) {
    if (contains(job.bundle.text_files, name)) texts.push_back(file.content.value_or(""));
  }
  for (const auto& [name, location] : job.bundle.remote_files) {
    texts.push_back(mounted_path(mounts, parse_uri(location)).value_or(""));
  }
  return texts;
}

// What follows `path` in each place where one of `texts` has it.
Strings texts_after(const std::string& path, const Strings& texts) {
  const StringMap only_path{{path, path}};
  Strings rests;
  for (const auto& text : texts) {
    std::size_t offset = 0;
    split_at_paths(text, only_path, [&](std::string_view piece, const std::string* found) {
      offset += piece.size();
      if (!found) return;
      const auto end = text.find_first_of(kPathDelimiters, offset);
      rests.push_back(text.substr(offset, end - offset));
    });
  }
  return rests;
}

// "data" for "/data/x". Empty for "/data", which may be a file, and for a pattern or a variable.
std::string top_folder_of(const std::string& rest) {
  const auto segments = split(rest, "/");
  if (segments.size() < 3 || !segments[0].empty() || contains(segments, "..")) return {};
  const auto& name = segments[1];
  return name != "." && only_alnum_or(name, "-_.") ? name : "";
}

// The folders of `mount` that hold every path that the job names in it. Empty if there are none such.
std::set<std::string> top_folders_in_use(const Mount& mount, const Strings& texts) {
  const auto rests = texts_after(mount.path, texts);
  std::set<std::string> folders;
  for (const auto& rest : rests) folders.insert(top_folder_of(rest));
  folders.erase("");

  for (const auto& rest : rests) {
    // Another path may have shown that this one is a folder.
    const bool is_covered = folders.contains(top_folder_of(rest + "/"));
    if (!is_covered) return {};
  }
  return folders;
}

}  // namespace

std::vector<Mount> folders_to_mount(const Job& job) {
  auto mounts = job.spec.mounts;
  mount_packages(mounts, job, azure::data_access().mountable);
  if (std::ranges::none_of(mounts, &Mount::is_automatic)) return mounts;

  const auto texts = texts_with_paths(job, mounts);
  std::vector<Mount> narrowed;
  for (const auto& mount : mounts) {
    const auto folders = mount.is_automatic ? top_folders_in_use(mount, texts) : std::set<std::string>();
    if (folders.empty()) narrowed.push_back(mount);
    for (const auto& folder : folders) {
      narrowed.push_back({.source = parse_uri(mount.source).child(folder).text(),
                          .path = mount.path + "/" + folder,
                          .read_only = mount.read_only});
    }
  }
  return narrowed.size() <= kMaxOutputs ? narrowed : mounts;
}

}  // namespace train::azure_ml
