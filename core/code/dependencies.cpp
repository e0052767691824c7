#include "core/code/dependencies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "core/document/document.hpp"
#include "core/os/project_root.hpp"
#include "core/python/project.hpp"
#include "core/python/requirements.hpp"

namespace train {
namespace {

// For files that have no place of their own in the bundle.
constexpr const char* kRequirementsFolder = ".train/requirements";

std::string common_folder(const Strings& paths) {
  auto folder = parent_path(paths.at(0));
  for (const auto& path : paths) {
    while (!path_below(folder, path)) folder = parent_path(folder);
  }
  return folder;
}

// A workspace has one lock for all its members, beside the pyproject.toml that lists them.
std::string uv_lock_of(const PythonProject& project, const std::string& top) {
  if (project.reach.has_file(project.folder / "uv.lock")) return project.folder / "uv.lock";

  auto folder = absolute_path(project.folder);
  while (folder != top && path_below(top, folder)) {
    folder = parent_path(folder);
    const Path workspace = folder;
    const bool is_locked =
        project.reach.has_file(workspace / "uv.lock") && project.reach.has_file(workspace / "pyproject.toml");
    if (is_locked && contains(read_text_file(workspace / "pyproject.toml"), "[tool.uv.workspace]"))
      return workspace / "uv.lock";
  }
  return "";
}

// What the list of dependencies `file` may refer to.
Reach reach_of_requirements(const BundleBuilder& builder, const std::string& file) {
  const auto folder = parent_path(absolute_path(file));
  auto reach = builder.reach_around(folder);
  // It may be a link, which the user has named.
  reach.allow(file);
  if (repository_root(folder)) return reach;

  // Outside git, only a project's files say where it ends. And pip looks for packages from its working directory.
  for (const auto& place : {folder, builder.top.empty() ? "." : builder.top}) {
    const auto project = find_project_root(place);
    if (project) reach.allow(*project);
  }
  return reach;
}

class DependencyCollector {
 public:
  DependencyCollector(BundleBuilder& builder, Reach reach)
      : builder_(builder),
        reach_(std::move(reach)),
        dependencies_(builder.bundle.dependencies),
        top_(builder.top.empty() ? absolute_path(".") : builder.top) {}

  void add_pip_file(const std::string& path, const std::string& subfolder) {
    const auto references = references_in_pip_file(path, join_path(top_, subfolder), reach_);
    const auto name = send(path, references);
    if (subfolder.empty() || references.from_top.empty()) {
      dependencies_.requirements_files.push_back(name);
      return;
    }
    dependencies_.subfolder = subfolder;
    dependencies_.requirements_in_subfolder = Path(name).lexically_relative(normal_path(subfolder));
  }

  void add_conda_file(const std::string& path) {
    dependencies_.conda_file = send(path, references_in_conda_file(path, reach_, builder_.notices));

    // conda reads only UTF-8.
    auto& file = builder_.bundle.files.at(dependencies_.conda_file);
    auto text = read_text_file(path);
    file.size = text.size();
    file.content = std::move(text);
  }

  void add_uv_project(const Path& folder, const Path& lock) {
    if (is_file(folder / "pyproject.toml")) reach_.require(folder / "pyproject.toml");
    const auto pyproject =
        send(folder / "pyproject.toml", references_in_uv_project(folder, lock, reach_, builder_.notices));
    dependencies_.uv_project = parent_path(pyproject);
    dependencies_.uv_project_is_locked = !lock.empty();
  }

  // False if only a build can tell what they are.
  bool add_project(const PythonProject& project, bool may_use_lock) {
    const auto lines = declared_dependencies(project, top_);
    const auto lock = may_use_lock ? uv_lock_of(project, top_) : "";
    const bool has_sources = has_uv_sources(project);

    if (has_sources || !lock.empty()) {
      add_uv_project(project.folder, lock);
      // pip would look for a package from another source on PyPI, where its name may be someone else's.
      if (!has_sources) dependencies_.without_uv = send_lines(project, lines.value_or(Strings()));
      return true;
    }
    if (lines && !lines->empty()) dependencies_.requirements_files.push_back(send_lines(project, *lines));
    return lines.has_value();
  }

 private:
  std::string send_lines(const PythonProject& project, const Strings& lines) {
    auto name = fmt::format(".train/{}-dependencies.txt", normalized_project_name(project.name));
    if (!only_alnum_or(project.name, "-_.")) name = ".train/dependencies.txt";
    builder_.add_text(name, join(lines, "\n") + "\n");
    dependencies_.inputs.push_back(name);
    send_from_top(project.folder / "pyproject.toml", references_in_pip_lines(lines, top_, reach_));
    return name;
  }

  // Returns the name of `file` in the bundle.
  std::string send(const std::string& file, const RequirementsReferences& references) {
    send_from_top(file, references);
    if (references.neighbours.size() == 1) {
      auto name = builder_.add_beside_source(file, "--requirements");
      dependencies_.inputs.push_back(name);
      return name;
    }

    const auto neighbours = that_can_be_sent(file, references.neighbours);
    const auto is_below_top = [&](const std::string& path) { return path_below(top_, path).has_value(); };
    const bool keeps_place = std::ranges::all_of(neighbours, is_below_top);
    const auto folder = keeps_place ? top_ : common_folder(neighbours);
    const std::string prefix = keeps_place ? "" : kRequirementsFolder;

    auto name = join_path(prefix, path_below(folder, absolute_path(file)).value_or(""));
    builder_.add(name, named_file(file, "--requirements"));
    for (const auto& path : neighbours) send_reference(file, path, folder, prefix);
    return name;
  }

  void send_from_top(const std::string& file, const RequirementsReferences& references) {
    if (references.has_editable) dependencies_.include_editable_code = true;

    for (const auto& path : that_can_be_sent(file, references.from_top)) {
      const bool is_sent = path_below(top_, path) && !(path == top_ && builder_.top.empty());
      if (!is_sent) {
        throw usage_error(fmt::format("{} installs {}, which is not part of the job's code", file, path),
                          "give a --source that holds it");
      }
      send_reference(file, path, top_, "");
    }
  }

  // A file that is missing here may be one that --setup creates.
  [[nodiscard]] Strings that_can_be_sent(const std::string& file, const Strings& paths) const {
    Strings existing;
    for (const auto& path : paths) {
      if (!path_exists(path)) {
        if (!builder_.code.setup.empty()) continue;
        throw usage_error(fmt::format("{} refers to {}, which does not exist", file, path));
      }
      if (!reach_.includes(path)) {
        throw usage_error(fmt::format("{} refers to {}, which is outside the project", file, path),
                          "move that into the project, or add " + flag_that_allows(path));
      }
      existing.push_back(path);
    }
    return existing;
  }

  // `path` is in `folder`, which has the name `prefix` in the bundle.
  void send_reference(const std::string& file, const std::string& path, const std::string& folder,
                      const std::string& prefix) {
    const auto relative = path_below(folder, path).value_or("");
    const auto name = join_path(prefix, relative);

    if (is_folder(path)) {
      dependencies_.include_code = true;
      if (path == builder_.top) return;
      // A folder of wheels is often ignored as a whole. In a project, what is ignored is no part of it.
      const Strings pattern{pattern_for(relative) + "/**"};
      builder_.add_from(folder, prefix,
                        {.only = pattern, .despite_git = has_build_file(path) ? Strings() : pattern, .reach = reach_});
      return;
    }

    const Strings pattern{pattern_for(relative)};
    if (!builder_.bundle.files.contains(name))
      builder_.add_from(folder, prefix, {.only = pattern, .despite_git = pattern, .reach = reach_});
    if (!builder_.bundle.files.contains(name)) {
      throw usage_error(fmt::format("{} refers to {}, which is left out of the job's code", file, path),
                        fmt::format("'!{}' in .trainignore sends it", base_name(path)));
    }
    dependencies_.inputs.push_back(name);
  }

  BundleBuilder& builder_;
  Reach reach_;
  Dependencies& dependencies_;
  // What pip's working directory stands for.
  std::string top_;
};

void add_pyproject(DependencyCollector& collector, const std::string& path, const Reach& reach) {
  const auto project = read_python_project(parent_path(path), reach);
  if (project && collector.add_project(*project, /*may_use_lock=*/false)) return;
  throw usage_error(path + " does not list the project's dependencies",
                    "to install the project with all that it needs, use `train run` or --package-path");
}

}  // namespace

void add_requirements(BundleBuilder& builder, const std::string& path, const std::string& subfolder) {
  named_file(path, "--requirements");  // throws if there is no such file

  const auto reach = reach_of_requirements(builder, path);
  DependencyCollector collector(builder, reach);
  try {
    switch (requirements_kind(path)) {
      case RequirementsKind::pip: collector.add_pip_file(path, subfolder); break;
      case RequirementsKind::pyproject: add_pyproject(collector, path, reach); break;
      case RequirementsKind::uv_lock: collector.add_uv_project(parent_path(path), path); break;
      case RequirementsKind::conda: collector.add_conda_file(path); break;
    }
  } catch (const Error& error) {
    throw builder.code.requirements.empty() ? error : error.at("--requirements");
  }
}

void add_dependencies_of(BundleBuilder& builder, const PythonProject& project) {
  if (!builder.bundle.dependencies.uv_project.empty()) return;
  // Named requirements take the place of the lock.
  DependencyCollector(builder, project.reach).add_project(project, /*may_use_lock=*/builder.code.requirements.empty());
}

}  // namespace train
