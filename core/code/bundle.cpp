#include "core/code/bundle.hpp"

#include <fmt/format.h>

#include "core/code/folder_walk.hpp"
#include "core/document/document.hpp"
#include "core/os/files.hpp"
#include "core/os/paths.hpp"

namespace train {
namespace {

void check_folder(const std::string& path, std::string_view flag) {
  if (!is_folder(path)) throw usage_error(path + (path_exists(path) ? " is not a folder" : " does not exist")).at(flag);
}

// A pyproject.toml that only configures tools describes nothing for pip to build.
bool is_python_project(const std::string& folder) {
  if (is_regular_file(join_path(folder, "setup.py"))) return true;
  const auto pyproject = join_path(folder, "pyproject.toml");
  if (!is_regular_file(pyproject)) return false;
  const auto text = read_text_file(pyproject);
  return contains(text, "[build-system]") || contains(text, "[project]") || contains(text, "[tool.poetry]");
}

bool is_build_input(const std::string& folder, const std::string& name) {
  if (is_folder(join_path(folder, name)))
    return name == "requirements" || path_exists(join_path(folder, name + "/__init__.py"));
  const auto lowered = lower(name);
  for (const std::string_view start : {"readme", "licen", "notice", "copying", "version", "change", "requirements"}) {
    if (lowered.starts_with(start)) return true;
  }
  return name.ends_with(".py") || name == "setup.cfg" || name == "pyproject.toml" || name == "MANIFEST.in";
}

class Collector {
 public:
  Collector(const Code& code, Notices& notices) : code_(code), notices_(notices) {}

  Bundle collect(const JobSpec& spec) {
    if (!code_.source.empty()) {
      check_folder(code_.source, "--source");
      add_folder(bundle_.files, code_.source, "", notices_);
      leave_out_results(spec.job_dir);
      if (bundle_.files.empty())
        throw usage_error(code_.source + " has no files that the ignore rules let in").at("--source");
    }
    for (const auto& package : code_.packages) add_package(package);
    if (!code_.package_path.empty()) add_package_path();
    if (!code_.requirements.empty()) bundle_.requirements = add_beside_source(code_.requirements, "--requirements");
    for (const auto& [kind, role] : spec.roles) {
      const auto& program = program_of(spec, kind);
      if (program.kind == Program::Kind::script) add_script(program.words[0]);
      if (program.kind == Program::Kind::module) check_module(program.words[0]);
    }
    for (const auto& file : code_.files) add(base_name(file.path), named_file(file.path, "--file"));
    return std::move(bundle_);
  }

 private:
  void add(const std::string& name, const CodeFile& file) {
    const auto [other, fresh] = bundle_.files.emplace(name, file);
    if (!fresh && real_path(other->second.path) != real_path(file.path)) {
      throw usage_error(fmt::format("{} and {} would both be sent as {}", other->second.path, file.path, name),
                        "rename one of them");
    }
  }

  // Otherwise a job's own output would make the same command another job.
  void leave_out_results(const std::string& job_dir) {
    if (job_dir.empty() || is_remote(job_dir)) return;
    const auto inside = path_below(real_path(code_.source), real_path(job_dir)).value_or("");
    if (!inside.empty() &&
        std::erase_if(bundle_.files, [&](const auto& file) { return file.first.starts_with(inside + "/"); }) > 0) {
      notices_.note(fmt::format("left out {}, the job dir", inside));
    }
  }

  void check_module(const std::string& module) const {
    if (code_.package_path.empty()) return;
    const auto package = base_name(absolute_path(code_.package_path));
    const auto file = replace_all(module, ".", "/") + ".py";
    if (bundle_.files.contains(file) || !bundle_.files.contains(package + "/" + file)) return;
    notices_.warn(fmt::format("{0} is inside the package {1}; did you mean --module-name {1}.{0}?", module, package));
  }

  void add_package(const std::string& package) {
    const auto uri = try_parse_uri(package);
    const auto name = ".train/packages/" + base_name(uri ? uri->path : split(package, "?")[0]);
    if (!uri && !package.starts_with("http"))
      throw usage_error("cannot fetch " + package, "give a file, a place in storage, or an https URL").at("--packages");
    const auto twin = bundle_.remote_files.find(name);
    if ((twin != bundle_.remote_files.end() && twin->second != package) ||
        (is_remote(package) && bundle_.files.contains(name))) {
      throw usage_error("two packages are called " + base_name(name), "rename one of them");
    }
    if (uri && uri->kind == Uri::Kind::local) {
      add(name, named_file(uri->path, "--packages"));
    } else {
      bundle_.remote_files[name] = package;
    }
    bundle_.packages.push_back(name);
  }

  void add_package_path() {
    check_folder(code_.package_path, "--package-path");
    const auto package = absolute_path(code_.package_path);
    const auto project = parent_path(package);
    if (!path_exists(package + "/__init__.py")) {
      throw usage_error(code_.package_path + " is not a Python package: it has no __init__.py",
                        "name the package's own folder, or send any folder with --source")
          .at("--package-path");
    }
    CodeFiles found;
    add_folder(found, package, base_name(package), notices_);
    if (is_python_project(project)) {
      auto siblings = list_folder(project);
      std::erase_if(siblings, [&](const std::string& name) { return !is_build_input(project, name); });
      add_folder(found, project, "", notices_, siblings);
      bundle_.packages.emplace_back(".");
    } else if (code_.requirements.empty() && path_exists(project + "/requirements.txt")) {
      notices_.note("requirements.txt lies beside the package; it is installed only with --requirements");
    }
    for (const auto& [name, file] : found) add(name, file);
  }

  // A file inside --source keeps its place there, so that its relative imports and includes still work.
  std::string add_beside_source(std::string path, std::string_view flag) {
    auto name = base_name(path);
    if (!code_.source.empty()) {
      if (!path_exists(path) && path_exists(join_path(code_.source, path))) path = join_path(code_.source, path);
      name = path_below(absolute_path(code_.source), absolute_path(path)).value_or(name);
    }
    add(name, named_file(path, flag));
    return name;
  }

  void add_script(const std::string& path) {
    const auto name = add_beside_source(path, "--script");
    auto& file = bundle_.files.at(name);
    const auto argument = name.starts_with('-') ? "./" + name : name;
    const auto start = File::open(file.path).read_up_to(256);
    // Python copes with a BOM and CRLF by itself; the kernel and sh do not.
    const bool from_windows = start.starts_with("\xEF\xBB\xBF") || start.starts_with("\xFF\xFE") ||
                              (split(start, "\n")[0].ends_with('\r') && !contains(start, std::string_view("\0", 1)));
    if (from_windows && (!name.ends_with(".py") || start.starts_with("\xFF\xFE"))) {
      file.size = file.content.emplace(read_text_file(file.path)).size();
      notices_.note(path + " was saved on Windows, and is sent as plain UTF-8 with Unix line ends");
    }
    if (!name.ends_with(".py") && file.content.value_or(start).starts_with("#!")) {
      file.executable = true;
      bundle_.scripts[path] = {"./" + name};
    } else {
      bundle_.scripts[path] = {name.ends_with(".sh") ? "sh" : "", argument};
    }
  }

  const Code& code_;
  Notices& notices_;
  Bundle bundle_;
};

}  // namespace

Bundle collect_code(const JobSpec& spec, Notices& notices) { return Collector(spec.code, notices).collect(spec); }

}  // namespace train
