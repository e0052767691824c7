#include "backends/common/kubernetes/claims/volume_walk.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace train::k8s {
namespace {

// Both are paths in the volume, whose top is "".
bool is_within(const std::string& folder, const std::string& path) {
  return path == folder || path.starts_with(folder_prefix(folder));
}

// A running job may remove a file between the moments at which find and stat look at it.
bool is_only_about_vanished_files(const std::string& errors) {
  return std::ranges::all_of(split(errors, "\n"),
                             [](const std::string& line) { return line.ends_with("No such file or directory"); });
}

class VolumeWalker {
 public:
  VolumeWalker(Volume& volume, const std::string& folder, bool recursive)
      : volume_(volume), folder_(folder), recursive_(recursive) {}

  VolumeWalk run() {
    const auto top = volume_.resolve({folder_}).front();
    if (top.real_path && top.is(VolumeFile::Type::folder)) {
      real_top_ = *top.real_path;
      walk(real_top_, "");
    }
    return std::move(result_);
  }

 private:
  void walk(const std::string& real_folder, const std::string& prefix) {
    Strings words{"list", tool_path(real_folder)};
    if (!recursive_) append(words, {"-maxdepth", "1"});
    auto reply = volume_.ask(words);
    auto files = parse_volume_listing(std::exchange(reply.sections.front(), {}));
    const bool has_failed = reply.status != 0 && !is_only_about_vanished_files(reply.errors);
    if (has_failed && result_.failure.status == 0) result_.failure = reply;

    Strings link_names;
    Strings link_paths;
    for (auto& file : files) {
      if (file.type == VolumeFile::Type::link) {
        link_names.push_back(prefix + file.entry.name);
        link_paths.push_back(folder_prefix(real_folder) + file.entry.name);
      } else {
        const auto name = prefix + file.entry.name;
        add(name, std::move(file));
      }
    }

    const auto targets = volume_.resolve(link_paths);
    for (std::size_t index = 0; index < targets.size(); ++index) {
      open_links_.push_back(link_paths[index]);
      follow(link_names[index], targets[index]);
      open_links_.pop_back();
    }
  }

  void add(const std::string& name, VolumeFile file) {
    if (file.type == VolumeFile::Type::file) {
      file.entry.name = name;
      result_.entries.push_back(std::move(file.entry));
    } else if (file.type != VolumeFile::Type::folder) {
      leave_out(name, "not a regular file");
    } else if (!recursive_) {
      result_.entries.push_back({.name = name, .is_folder = true});
    }
  }

  void follow(const std::string& name, const ResolvedFile& target) {
    if (!target.file) {
      leave_out(name, "a broken symbolic link");
      return;
    }

    const bool is_folder = target.file->type == VolumeFile::Type::folder;
    const bool leads_out = !target.real_path || !is_within(real_top_, *target.real_path);
    if (is_folder && leads_out) result_.links_out.push_back(name);
    if (!target.real_path) {
      leave_out(name, "a symbolic link that leads out of the volume");
      return;
    }

    const auto& real_path = *target.real_path;
    if (!is_folder || !recursive_) {
      add(name, *target.file);
    } else if (std::ranges::any_of(open_links_, [&](const std::string& link) { return is_within(real_path, link); })) {
      leave_out(name, "a link to a folder above it");
    } else {
      walk(real_path, name + "/");
    }
  }

  void leave_out(const std::string& name, std::string_view reason) {
    result_.left_out.push_back(fmt::format("left out {}: {}", volume_.uri_of(folder_prefix(folder_) + name), reason));
  }

  Volume& volume_;
  const std::string& folder_;
  bool recursive_;
  std::string real_top_;
  // Where the links lie that have led to the folder that is being walked.
  Strings open_links_;
  VolumeWalk result_;
};

}  // namespace

VolumeWalk walk_volume(Volume& volume, const std::string& folder, bool recursive) {
  return VolumeWalker(volume, folder, recursive).run();
}

}  // namespace train::k8s
