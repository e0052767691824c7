#include "core/code/bundle.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "core/code/bundle_builder.hpp"
#include "core/code/dependencies.hpp"
#include "core/code/largest_items.hpp"
#include "core/code/packages.hpp"
#include "core/code/projects.hpp"
#include "core/code/scripts.hpp"
#include "core/os/files.hpp"
#include "core/os/paths.hpp"

namespace train {
namespace {

bool imports_hypertune(const CodeFiles::value_type& entry) {
  const auto& [name, file] = entry;
  if (!name.ends_with(".py") || file.size > static_cast<std::uint64_t>(kMiB)) return false;
  try {
    const auto text = file.content ? *file.content : read_file(file.path);
    return contains(text, "import hypertune") || contains(text, "from hypertune");
  } catch (const Error&) {
    return false;  // packing reports it
  }
}

class BundleCollector {
 public:
  BundleCollector(const JobSpec& spec, Notices& notices, const ReachOptions& reach_options)
      : spec_(spec),
        code_(spec.code),
        notices_(notices),
        builder_{.code = spec.code, .reach_options = reach_options, .notices = notices} {}

  Bundle collect() {
    if (code_.source.empty()) {
      check_nothing_needs_source();
    } else {
      add_source();
    }
    for (const auto& package : code_.packages) add_package(package);
    add_python_project();

    for (const auto& [kind, role] : spec_.roles) {
      const auto& program = program_of(spec_, kind);
      if (program.kind == Program::Kind::script) add_script(builder_, program.words[0]);
      if (program.kind == Program::Kind::module) warn_if_package_is_missing_from(program.words[0]);
    }

    for (const auto& file : code_.files) builder_.add(place_of(file, code_), named_file(file.path, "--file"));
    warn_of_named_links();
    note_largest_items(bundle_.files, notices_);
    bundle_.mentions_hypertune = std::ranges::any_of(bundle_.files, imports_hypertune);
    return std::move(bundle_);
  }

 private:
  void check_nothing_needs_source() const {
    if (code_.installs_source && code_.package_path.empty()) throw usage_error("--install requires --source");
    if (!code_.start_folder.empty()) throw usage_error("code.startIn requires code.source");
    if (!code_.extra_folders.empty()) throw usage_error("code.extraDirs requires code.source");
  }

  void add_source() {
    require_folder(code_.source, "--source");
    builder_.top = absolute_path(code_.source);
    add_folder(bundle_.files, code_.source, "", notices_, {.reach = builder_.reach_around(code_.source)});
    add_extra_folders();
    leave_out_job_dir();
    if (std::ranges::all_of(bundle_.files, [](const auto& file) { return file.second.is_empty_folder; })) {
      throw usage_error(code_.source + " has no files to send: it is empty, or all are ignored").at("--source");
    }

    add_start_folder();
    if (has_src_layout(code_.source)) bundle_.import_folder = "src";
  }

  // Its name in the bundle, "" for the top.
  [[nodiscard]] std::string folder_in_source(const std::string& path, std::string_view setting) const {
    const auto folder = absolute_path(Path(code_.source) / path);
    const auto name = path_below(builder_.top, folder);
    if (!name) throw usage_error(fmt::format("{} is not inside {}", path, code_.source)).at(setting);
    require_folder(folder, setting);
    return *name;
  }

  void add_extra_folders() {
    Strings patterns;
    for (const auto& path : code_.extra_folders)
      patterns.push_back(pattern_for(folder_in_source(path, "extra-dirs")) + "/**");
    if (!patterns.empty()) builder_.add_from(code_.source, "", {.only = patterns, .despite_git = patterns});
  }

  // It must exist in the job, even if all that it holds here is ignored.
  void add_start_folder() {
    if (code_.start_folder.empty()) return;
    if (Path(code_.start_folder).is_absolute()) throw usage_error("code.startIn must be relative to code.source");
    const auto name = folder_in_source(code_.start_folder, "code.startIn");
    const auto first_inside = bundle_.files.lower_bound(name + "/");
    const bool is_sent = first_inside != bundle_.files.end() && first_inside->first.starts_with(name + "/");
    if (name.empty() || is_sent) return;
    bundle_.files[name + "/"] = {.path = join_path(code_.source, name), .is_empty_folder = true};
  }

  // The folder in the bundle of the script that runs, also of one that is an argument, as in `python svc/train.py`.
  [[nodiscard]] std::string folder_of_program() const {
    const auto& program = spec_.program;
    if (program.kind == Program::Kind::script) {
      const auto folder = parent_path(absolute_path(builder_.locate(program.words[0])));
      return path_below(builder_.top, folder).value_or(code_.start_folder);
    }
    if (program.kind != Program::Kind::command) return code_.start_folder;

    auto words = program.words;
    append(words, spec_.args);
    for (const auto& word : words) {
      const auto name = normal_path(Path(code_.start_folder) / word);
      if (name.ends_with(".py") && bundle_.files.contains(name)) return Path(name).parent_path();
    }
    return code_.start_folder;
  }

  void add_python_project() {
    std::optional<PythonProject> project_of_package;
    if (!code_.package_path.empty()) project_of_package = add_package_path(builder_);
    if (!code_.requirements.empty())
      add_requirements(builder_, builder_.locate(code_.requirements), code_.start_folder);

    if (project_of_package) {
      install_project_of_package(builder_, *project_of_package);
    } else if (code_.installs_source && !code_.source.empty()) {
      install_source(builder_, folder_of_program());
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
    const auto name = place_of_package(package);
    const auto remote = bundle_.remote_files.find(name);
    const bool clashes_with_remote = remote != bundle_.remote_files.end() && remote->second != package;
    const bool clashes_with_local = is_remote(package) && bundle_.files.contains(name);
    if (clashes_with_remote || clashes_with_local) {
      throw usage_error("two packages are called " + base_name(name), "rename one of them");
    }

    if (is_fetched_package(package)) {
      bundle_.remote_files[name] = package;
    } else {
      builder_.add(name, named_file(parse_uri(package).path, "--packages"));
    }
    bundle_.packages.push_back(name);
  }

  // What the user names is sent wherever it is, but a repository's link may have put something else under that name.
  void warn_of_named_links() const {
    Strings paths{code_.source, code_.package_path, code_.requirements};
    append(paths, code_.packages);
    for (const auto& file : code_.files) paths.push_back(file.path);
    for (const auto& [script, command] : bundle_.scripts) paths.push_back(script);

    for (const auto& path : paths) {
      if (path.empty() || is_remote(path)) continue;
      const auto located = builder_.locate(path);
      if (!builder_.reach_around(folder_before_links(located)).is_link_out(located)) continue;
      notices_.warn(
          fmt::format("{} is a symbolic link to outside the project, so {} is sent", path, real_path(located)));
    }
  }

  // Catches --module-name task where trainer.task is meant.
  void warn_if_package_is_missing_from(const std::string& module) const {
    if (code_.package_path.empty()) return;
    const auto package = base_name(absolute_path(code_.package_path));
    const auto file = replace_all(module, ".", "/") + ".py";
    if (bundle_.files.contains(file) || !bundle_.files.contains(package + "/" + file)) return;
    notices_.warn(fmt::format("{0} is inside the package {1}; did you mean --module-name {1}.{0}?", module, package));
  }

  const JobSpec& spec_;
  const Code& code_;
  Notices& notices_;
  BundleBuilder builder_;
  Bundle& bundle_ = builder_.bundle;
};

}  // namespace

Bundle collect_code(const JobSpec& spec, Notices& notices, const ReachOptions& reach_options) {
  return BundleCollector(spec, notices, reach_options).collect();
}

std::string place_of(const ShippedFile& file, const Code& code) {
  return normal_path(Path(code.start_folder) / base_name(file.path));
}

}  // namespace train
