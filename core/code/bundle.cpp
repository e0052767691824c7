#include "core/code/bundle.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/encoding.hpp"
#include "core/base/error.hpp"
#include "core/code/folder_walk.hpp"
#include "core/code/largest_items.hpp"
#include "core/document/document.hpp"
#include "core/os/files.hpp"
#include "core/os/paths.hpp"

namespace train {
namespace {

void require_folder(const std::string& path, std::string_view flag) {
  if (is_folder(path)) return;
  const char* problem = path_exists(path) ? " is not a folder" : " does not exist";
  throw usage_error(path + problem).at(flag);
}

// Whether pip can install `folder`. A pyproject.toml that only configures tools describes nothing to build.
bool is_python_project(const Path& folder) {
  if (is_file(folder / "setup.py")) return true;
  if (!is_file(folder / "pyproject.toml")) return false;
  const auto text = read_text_file(folder / "pyproject.toml");
  return contains(text, "[build-system]") || contains(text, "[project]") || contains(text, "[tool.poetry]");
}

// Whether building the project may need its entry `name`: a package, a module, or a file that setup.py often reads.
bool is_build_input(const Path& project, const std::string& name) {
  if (is_folder(project / name)) return name == "requirements" || path_exists(project / name / "__init__.py");

  const auto lowered = lower(name);
  for (const char* prefix : {"readme", "licen", "notice", "copying", "version", "change", "requirements"}) {
    if (lowered.starts_with(prefix)) return true;
  }
  return name.ends_with(".py") || name == "setup.cfg" || name == "pyproject.toml" || name == "MANIFEST.in";
}

// Whether a script that begins with the bytes `start` would fail to run because of how it was saved.
bool script_needs_conversion(const std::string& start, bool is_python) {
  const auto conversion = convert_to_utf8(start);
  if (conversion.was_converted) return true;
  // Python copes with a UTF-8 byte order mark and with CRLF; the kernel and sh do not.
  if (is_python) return false;

  const bool is_binary = start.find('\0') != std::string::npos;
  const bool has_crlf = !is_binary && cut(start, "\n").first.ends_with('\r');
  return conversion.had_byte_order_mark || has_crlf;
}

class BundleCollector {
 public:
  BundleCollector(const JobSpec& spec, Notices& notices) : spec_(spec), code_(spec.code), notices_(notices) {}

  Bundle collect() {
    if (!code_.source.empty()) add_source();
    for (const auto& package : code_.packages) add_package(package);
    if (!code_.package_path.empty()) add_package_path();
    if (!code_.requirements.empty()) bundle_.requirements = add_beside_source(code_.requirements, "--requirements");

    for (const auto& [kind, role] : spec_.roles) {
      const auto& program = program_of(spec_, kind);
      if (program.kind == Program::Kind::script) add_script(program.words[0]);
      if (program.kind == Program::Kind::module) warn_if_package_is_missing_from(program.words[0]);
    }

    for (const auto& file : code_.files) add(base_name(file.path), named_file(file.path, "--file"));
    note_largest_items(bundle_.files, notices_);
    return std::move(bundle_);
  }

 private:
  // The same file may be added twice, but two files cannot share a name.
  void add(const std::string& name, const CodeFile& file) {
    if (!file.is_empty_folder) bundle_.files.erase(name + "/");  // a file wins over an empty folder of its name
    const auto [existing, is_new] = bundle_.files.emplace(name, file);
    if (!is_new && real_path(existing->second.path) != real_path(file.path)) {
      throw usage_error(fmt::format("{} and {} would both be sent as {}", existing->second.path, file.path, name),
                        "rename one of them");
    }
  }

  void add_source() {
    require_folder(code_.source, "--source");
    add_folder(bundle_.files, code_.source, "", notices_);
    leave_out_job_dir();
    if (std::ranges::all_of(bundle_.files, [](const auto& file) { return file.second.is_empty_folder; })) {
      throw usage_error(code_.source + " has no files to send: it is empty, or all are ignored").at("--source");
    }
  }

  // Otherwise a job's own output would change its digest, and the same command would be a different job.
  void leave_out_job_dir() {
    if (spec_.job_dir.empty() || is_remote(spec_.job_dir)) return;
    const auto job_dir = path_below(real_path(code_.source), real_path(spec_.job_dir)).value_or("");
    if (job_dir.empty()) return;

    // A folder that leads to the job dir is empty only until the job has run.
    std::erase_if(bundle_.files, [&](const auto& file) {
      return file.second.is_empty_folder && (job_dir + "/").starts_with(file.first);
    });

    const auto is_output = [&](const auto& file) { return file.first.starts_with(job_dir + "/"); };
    const auto removed = std::erase_if(bundle_.files, is_output);
    if (removed > 0) notices_.note(fmt::format("left out {}, the job dir", job_dir));
  }

  void add_package(const std::string& package) {
    const auto uri = try_parse_uri(package);
    if (!uri && !package.starts_with("http")) {
      throw usage_error("cannot fetch " + package, "give a local file, a storage URI or an https URL").at("--packages");
    }

    const auto file_name = base_name(uri ? uri->path : cut(package, "?").first);
    const auto name = ".train/packages/" + file_name;
    const auto remote = bundle_.remote_files.find(name);
    const bool clashes_with_remote = remote != bundle_.remote_files.end() && remote->second != package;
    const bool clashes_with_local = is_remote(package) && bundle_.files.contains(name);
    if (clashes_with_remote || clashes_with_local) {
      throw usage_error("two packages are called " + base_name(name), "rename one of them");
    }

    if (uri && uri->kind == Uri::Kind::local) {
      add(name, named_file(uri->path, "--packages"));
    } else {
      bundle_.remote_files[name] = package;
    }
    bundle_.packages.push_back(name);
  }

  // Sends the package, and the project around it if there is one for pip to install.
  void add_package_path() {
    if (is_remote(code_.package_path)) {
      throw usage_error(code_.package_path + " is not a folder on this machine",
                        "give an archive in storage with --packages")
          .at("--package-path");
    }
    require_folder(code_.package_path, "--package-path");
    const Path package = absolute_path(code_.package_path);
    const Path project = package.parent_path();
    if (!path_exists(package / "__init__.py")) {
      throw usage_error(code_.package_path + " is not a Python package: it has no __init__.py",
                        "name the package's own folder, or send any folder with --source")
          .at("--package-path");
    }

    CodeFiles found;
    add_folder(found, package, package.filename(), notices_, {.keeps_modules = true});
    if (is_python_project(project)) {
      auto build_inputs = list_folder(project);
      std::erase_if(build_inputs, [&](const std::string& name) {
        return name == package.filename() || !is_build_input(project, name);
      });
      add_folder(found, project, "", notices_, {.only = build_inputs});
      bundle_.packages.emplace_back(".");
    } else if (code_.requirements.empty() && path_exists(project / "requirements.txt")) {
      notices_.note("requirements.txt is next to the package; it is installed only with --requirements");
    }
    for (const auto& [name, file] : found) add(name, file);
  }

  // Catches --module-name task where trainer.task is meant.
  void warn_if_package_is_missing_from(const std::string& module) const {
    if (code_.package_path.empty()) return;
    const auto package = base_name(absolute_path(code_.package_path));
    const auto file = replace_all(module, ".", "/") + ".py";
    if (bundle_.files.contains(file) || !bundle_.files.contains(package + "/" + file)) return;
    notices_.warn(fmt::format("{0} is inside the package {1}; did you mean --module-name {1}.{0}?", module, package));
  }

  // A file inside --source keeps its place there, so that its relative imports and includes still work.
  // Returns its path in the working directory.
  std::string add_beside_source(std::string path, std::string_view flag) {
    auto name = base_name(path);
    if (!code_.source.empty()) {
      const auto in_source = Path(code_.source) / path;
      if (!path_exists(path) && path_exists(in_source)) path = in_source;
      name = path_below(absolute_path(code_.source), absolute_path(path)).value_or(name);
    }
    add(name, named_file(path, flag));
    return name;
  }

  void add_script(const std::string& path) {
    // Enough for the "#!" line. The script may be a large binary.
    constexpr std::size_t kStartSize = 256;
    const auto name = add_beside_source(path, "--script");
    const bool is_python = name.ends_with(".py");
    auto& file = bundle_.files.at(name);

    const auto start = File::open(file.path).read_up_to(kStartSize);
    if (script_needs_conversion(start, is_python)) {
      auto text = read_text_file(file.path);
      file.size = text.size();
      file.content = std::move(text);
      notices_.note(path + " was saved on Windows, and is sent as plain UTF-8 with Unix line ends");
    }

    const bool has_shebang = file.content.value_or(start).starts_with("#!");
    if (has_shebang && !is_python) {
      file.executable = true;
      bundle_.scripts[path] = {"./" + name};
      return;
    }
    const auto* interpreter = name.ends_with(".sh") ? "sh" : "";
    // The interpreter would take "-x.py" for an option.
    const auto argument = name.starts_with('-') ? "./" + name : name;
    bundle_.scripts[path] = {interpreter, argument};
  }

  const JobSpec& spec_;
  const Code& code_;
  Notices& notices_;
  Bundle bundle_;
};

}  // namespace

Bundle collect_code(const JobSpec& spec, Notices& notices) { return BundleCollector(spec, notices).collect(); }

}  // namespace train
