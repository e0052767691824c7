#include "core/code/projects.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/error.hpp"
#include "core/code/dependencies.hpp"
#include "core/python/build_inputs.hpp"
#include "core/python/git_version.hpp"
#include "core/python/project.hpp"

namespace train {
namespace {

using Build = PythonProject::Build;

// The other packages and modules, which the package may import, and the files that build systems read unasked.
Strings patterns_beside_package(const Path& project, const std::string& package_name) {
  const Strings metadata_prefixes{"readme", "licen", "notice", "copying", "version", "change", "requirements"};
  const Strings build_files{"setup.cfg", "pyproject.toml", "MANIFEST.in"};

  Strings patterns;
  for (const auto& name : list_folder(project)) {
    if (name == package_name) continue;
    if (is_folder(project / name)) {
      const bool is_sent = name == "requirements" || path_exists(project / name / "__init__.py");
      if (is_sent) patterns.push_back(pattern_for(name) + "/**");
      continue;
    }
    const auto starts_name = [&](const std::string& prefix) { return lower(name).starts_with(prefix); };
    if (name.ends_with(".py") || contains(build_files, name) || std::ranges::any_of(metadata_prefixes, starts_name))
      patterns.push_back(pattern_for(name));
  }
  return patterns;
}

Strings patterns_for(const Strings& paths) {
  Strings patterns;
  for (const auto& path : paths) patterns.push_back(pattern_for(path));
  return patterns;
}

// Whether a folder above --package-path may be looked into.
bool may_look_into(const BundleBuilder& builder, const Path& folder) {
  const auto& reach = builder.reach_options.of_package;
  return !reach || reach->includes(folder);
}

std::optional<PythonProject> project_above_package(const BundleBuilder& builder, const Path& folder) {
  if (may_look_into(builder, folder)) return read_python_project(folder, builder.reach_around(folder));

  if (has_build_file(folder)) {
    builder.notices.note(fmt::format("left out the Python project in {}, which is outside the repository; {} sends it",
                                     folder.string(), flag_that_allows(folder)));
  }
  return std::nullopt;
}

// A project keeps its packages beside its build files, or in a folder such as src that those name.
std::optional<PythonProject> project_of_package(const BundleBuilder& builder, const Path& package) {
  const auto parent = package.parent_path();
  auto project = project_above_package(builder, parent);
  if (project || path_exists(parent / "__init__.py")) return project;

  const bool is_in_src = parent.filename() == "src";
  if (!is_in_src && !may_look_into(builder, parent.parent_path())) return std::nullopt;
  project = project_above_package(builder, parent.parent_path());
  if (!project || is_in_src) return project;
  if (contains(find_build_inputs(*project).package_folders, parent.filename().string())) return project;
  return std::nullopt;
}

void check_package_path(const std::string& path) {
  if (is_remote(path)) {
    throw usage_error(path + " is not a folder on this machine", "give an archive in storage with --packages")
        .at("--package-path");
  }
  require_folder(path, "--package-path");
  if (path_exists(Path(path) / "__init__.py")) return;

  const bool is_project = has_build_file(path);
  throw usage_error(path + " is not a Python package: it has no __init__.py",
                    is_project ? "name the package's own folder, or send and install the whole project with `train run`"
                               : "name the package's own folder, or send any folder with --source")
      .at("--package-path");
}

// `name` is the project's folder in the bundle, "" for the top.
void build_in_job(BundleBuilder& builder, const PythonProject& project, const std::string& name, bool is_optional) {
  auto& install = builder.bundle.project;
  install = {.folder = name.empty() ? "." : "./" + name, .is_optional = is_optional};

  const auto metadata_file = join_path(name, "PKG-INFO");
  if (!takes_version_from_git(project) || builder.bundle.files.contains(metadata_file)) return;
  install.version = version_from_git(project.folder).value_or("");
  if (install.version.empty()) return;

  // Most build systems then read the version as they would in an sdist.
  const auto project_name = project.name.empty() ? "UNKNOWN" : normalized_project_name(project.name);
  builder.add_text(metadata_file,
                   fmt::format("Metadata-Version: 1.0\nName: {}\nVersion: {}\n", project_name, install.version));
}

// A folder of the bundle and those above it, up to the top.
Strings folders_up_from(const std::string& folder) {
  Strings names;
  for (Path name = normal_path(folder); !name.empty() && name != "."; name = name.parent_path()) names.push_back(name);
  names.emplace_back("");
  return names;
}

struct SentProject {
  // Its folder in the bundle.
  std::string name;
  PythonProject project;
};

std::optional<SentProject> project_around(const BundleBuilder& builder, const std::string& folder) {
  const auto& files = builder.bundle.files;
  for (const auto& name : folders_up_from(folder)) {
    if (!files.contains(join_path(name, "pyproject.toml")) && !files.contains(join_path(name, "setup.py"))) continue;
    auto project = read_python_project(join_path(builder.code.source, name), builder.reach_around(builder.code.source));
    if (project) return SentProject{name, std::move(*project)};
  }
  return std::nullopt;
}

bool is_package(const PythonProject& project) {
  return project.build == Build::declared || project.build == Build::tentative;
}

void add_nearest_requirements(BundleBuilder& builder, const std::string& program_folder) {
  const auto& bundle = builder.bundle;
  auto folders = folders_up_from(program_folder);
  append(folders, folders_up_from(builder.code.start_folder));
  for (const auto& folder : folders) {
    const auto name = join_path(folder, "requirements.txt");
    if (!bundle.files.contains(name)) continue;
    add_requirements(builder, join_path(builder.code.source, name), folder);
    return;
  }

  // Creating a conda environment takes minutes, and on this machine it is usually the active one already.
  const bool installs_nothing = bundle.project.folder.empty() && bundle.dependencies.inputs.empty();
  if (installs_nothing && bundle.files.contains("environment.yml"))
    builder.notices.note("environment.yml is installed only with --requirements");
}

void install_project_in_source(BundleBuilder& builder, const PythonProject& project, const std::string& name) {
  add_dependencies_of(builder, project);
  if (has_src_layout(project.folder)) builder.bundle.import_folder = join_path(name, "src");
  if (!is_package(project)) return;

  auto ignored_inputs = find_build_inputs(project).named_files;
  std::erase_if(ignored_inputs, [&](const auto& path) { return builder.bundle.files.contains(join_path(name, path)); });
  const auto patterns = patterns_for(ignored_inputs);
  if (!patterns.empty()) builder.add_from(project.folder, name, {.only = patterns, .despite_git = patterns});

  build_in_job(builder, project, name, /*is_optional=*/project.build == Build::tentative);
}

}  // namespace

std::optional<PythonProject> add_package_path(BundleBuilder& builder) {
  check_package_path(builder.code.package_path);
  const Path package = absolute_path(builder.code.package_path);
  builder.add_from(package, package.filename(), {.keeps_modules = true});

  auto project = project_of_package(builder, package);
  if (!project) {
    if (builder.code.requirements.empty() && path_exists(package.parent_path() / "requirements.txt"))
      builder.notices.note("requirements.txt is next to the package; it is installed only with --requirements");
    return std::nullopt;
  }
  if (builder.top.empty()) builder.top = project->folder;

  // In a src layout the package is sent twice: where the program finds its files, and where the build does.
  const auto place = path_below(project->folder, package).value_or("");
  const auto inputs = find_build_inputs(*project);
  auto patterns = inputs.patterns;
  append(patterns, patterns_beside_package(project->folder, place));
  if (contains(place, "/")) {
    builder.add_from(package, place, {.keeps_modules = true});
    patterns.push_back(pattern_for(parent_path(place)) + "/**");
    builder.bundle.import_folder = parent_path(place);
  }
  builder.add_from(project->folder, "",
                   {.only = patterns, .except = place, .despite_git = patterns_for(inputs.named_files)});

  auto in_package = inputs.named_files;
  std::erase_if(in_package,
                [&](const auto& path) { return !path_below(place, path) || builder.bundle.files.contains(path); });
  if (!in_package.empty())
    builder.add_from(project->folder, "", {.only = patterns_for(in_package), .despite_git = patterns_for(in_package)});
  return project;
}

void install_project_of_package(BundleBuilder& builder, const PythonProject& project) {
  const bool is_beside_package = project.folder == parent_path(absolute_path(builder.code.package_path));
  const bool is_poetry_application = project.build == Build::unneeded && project.pyproject["tool"].has("poetry") &&
                                     project.pyproject.has("build-system");
  if (project.build == Build::impossible || is_poetry_application) {
    add_dependencies_of(builder, project);
    return;
  }
  // A package in src can run without its project, so a build that fails there is not the job's end.
  build_in_job(builder, project, "", /*is_optional=*/!is_beside_package);
}

void install_source(BundleBuilder& builder, const std::string& program_folder) {
  auto chosen = project_around(builder, builder.code.start_folder);
  // The root of a monorepo is often no package, and the script belongs to one of its members.
  if (!chosen || !is_package(chosen->project)) {
    auto of_program = project_around(builder, program_folder);
    if (of_program) chosen = std::move(of_program);
  }
  if (chosen) install_project_in_source(builder, chosen->project, chosen->name);

  const bool has_requirements = !builder.code.requirements.empty() || !builder.bundle.dependencies.uv_project.empty();
  if (!has_requirements) add_nearest_requirements(builder, program_folder);
}

}  // namespace train
