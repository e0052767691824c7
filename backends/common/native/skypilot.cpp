#include "backends/common/native/skypilot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backends/common/native/script.hpp"
#include "backends/common/native/skypilot_resources.hpp"
#include "core/base/redaction.hpp"
#include "core/catalog/tpus.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"

namespace train {
namespace {

// Stands for the home folder of a node, where file_mounts name that.
constexpr std::string_view kSkyHome = "/mnt/home";
constexpr std::string_view kSkyWorkdir = "~/sky_workdir";

bool is_skypilot_task(const Value& document) {
  const auto has = [&](const char* key) { return document.has(key); };
  static constexpr std::array kTellingKeys{"run", "setup", "file_mounts", "num_nodes", "workdir", "envs", "resources"};
  static constexpr std::array kKeysOfOthers{"kind", "command", "$schema", "jobs"};
  return std::ranges::any_of(kTellingKeys, has) && std::ranges::none_of(kKeysOfOthers, has);
}

std::string in_own_home(const std::string& path) {
  return path == "~" || path.starts_with("~/") ? home_folder() + path.substr(1) : path;
}

// A path of file_mounts as a word for the shell.
std::string path_word(const std::string& path) {
  if (const auto rest = path_below(std::string(kSkyWorkdir), path)) return "\"$PWD\"/" + shell_quote(*rest);
  return path.starts_with("~/") ? "\"$HOME\"/" + shell_quote(path.substr(2)) : shell_quote(path);
}

// Where the job's mount for it is.
std::string mount_path_for(const std::string& path) {
  return path.starts_with("~/") ? std::string(kSkyHome) + path.substr(1) : path;
}

class SkyTaskReader {
 public:
  SkyTaskReader(const Field& task, const NativeRequest& request)
      : fields_(native_fields(task, {"name", "workdir", "num_nodes", "resources", "envs", "secrets", "file_mounts",
                                     "volumes", "setup", "run", "config", "experimental", "service", "pool"})),
        import_(request, /*is_at_home=*/false) {}

  NativeJob read(const std::string& file_name) {
    for (const auto* key : {"service", "pool"}) {
      if (const auto field = fields_[key]) throw field->error("this is a service, not a job that ends");
    }
    fields_.read("name", spec_.name);
    import_.name_after_file(file_name);
    read_nodes();
    read_variables();
    if (const auto field = fields_["workdir"]) read_workdir(*field);
    for (const auto& mount : fields_.members("file_mounts")) read_file_mount(mount);
    for (const auto& volume : fields_.members("volumes")) require_mount(volume, path_of(volume));
    read_commands();
    import_.ignore_unread(fields_);
    return std::move(import_.job);
  }

 private:
  void read_nodes() {
    const auto resources = fields_["resources"];
    const auto size = resources ? read_skypilot_resources(*resources, import_) : Size();
    gpus_ = import_.request().gpus.value_or(size.accelerator.count);
    auto nodes = count_under(fields_, "num_nodes", 1, 1);
    if (spec_.tpu) {
      // Each of SkyPilot's nodes is a whole TPU, and every host of it runs the task.
      spec_.tpu->slices = nodes;
      nodes = std::min(kMaxReplicas, nodes * resolve_tpu(*spec_.tpu).hosts());
    }
    import_.set_nodes(nodes, size);
  }

  void read_variables() {
    for (const auto* key : {"envs", "secrets"}) {
      for (const auto& variable : fields_.members(key)) {
        const auto& name = variable.key();
        const auto value = variable.value().is_null() ? "" : variable.text();
        if (name.starts_with("SKYPILOT_DOCKER_")) {
          if (name.ends_with("_PASSWORD")) register_secret(value);
          import_.ignore(variable, "on a cluster, a registry's login comes from --image-pull-secret");
        } else if (std::string_view(key) == "secrets") {
          import_.add_secret(name, value);
        } else if (!variable.value().is_null()) {
          import_.add_variable(variable, name, value, spec_.env);
        } else if (!import_.given().env.contains(name) && !import_.given().secrets.contains(name)) {
          import_.require(variable, "it has no value", fmt::format("give --env {0}=VALUE or --secret {0}", name));
        }
      }
    }
  }

  // SkyPilot fills in the task's variables when it reads `workdir` and `file_mounts`.
  [[nodiscard]] std::string with_variables(std::string text) const {
    for (const auto& [name, source] : spec_.secrets) {
      if (!mentions_variable(text, name)) continue;
      throw usage_error(fmt::format("{} is a secret, and a path or a bucket's name cannot be kept secret", name),
                        fmt::format("give --env {}=VALUE", name));
    }
    auto variables = import_.given().env;
    variables.insert(spec_.env.begin(), spec_.env.end());
    for (const auto& [name, value] : variables) text = replace_variable(text, name, value);
    return text;
  }

  void read_workdir(const Field& field) {
    if (!import_.given().code.source.empty()) return;
    if (field.value().is_map()) {
      import_.require(field, "train does not clone repositories", "clone it, and give --source FOLDER");
      return;
    }
    const auto folder = in_own_home(with_variables(field.text()));
    if (is_folder(folder)) {
      spec_.code.source = folder;
      if (is_file(Path(folder) / ".skyignore") && !is_file(Path(folder) / ".trainignore")) {
        import_.job.notices.ignored("the rules in .skyignore do not apply; copy that file to .trainignore");
      }
    } else {
      import_.require(field, fmt::format("there is no folder {}", folder), "give --source FOLDER");
    }
  }

  // An absolute path, or one that starts with "~/".
  [[nodiscard]] std::string path_of(const Field& mount) const {
    const auto path = trim_trailing(with_variables(mount.key()), '/');
    return normal_path(path.starts_with('/') || path.starts_with("~/") ? path : "~/" + path);
  }

  // The commands are given the new path. A link serves the programs that have the old one written in them.
  void relocate(const std::string& path, const std::string& new_path) {
    if (path == new_path) return;
    moved_paths_[path] = new_path;
    const bool is_users_own_folder = import_.runs_here() && !path_below(std::string(kSkyWorkdir), path);
    if (!is_users_own_folder) link(path, shell_quote(new_path), "|| true");
  }

  void link(const std::string& path, const std::string& target_word, std::string_view on_failure) {
    links_.add(fmt::format("mkdir -p {} && ln -sfn {} {} {}", path_word(parent_path(path) + "/"), target_word,
                           path_word(path), on_failure));
  }

  void require_mount(const Field& field, const std::string& path) {
    relocate(path, mount_path_for(path));
    if (import_.is_supplied(mount_path_for(path))) return;
    import_.require(field, "only SkyPilot knows where this storage is",
                    fmt::format("give --mount source=URI,path={}", shell_quote(mount_path_for(path))));
  }

  void read_file_mount(const Field& field) {
    const auto path = path_of(field);
    if (!field.value().is_map()) {
      attach(field, {.source = with_variables(field.text()), .path = path, .is_copy = true});
      return;
    }

    const auto fields = native_fields(field, {"name", "source", "store", "mode", "persistent", "config", "type"});
    const auto mode = fields["mode"];
    const bool is_copy = mode && mode->choice({"MOUNT", "COPY", "MOUNT_CACHED"}) == "COPY";
    const auto source = fields["source"];
    const auto name = fields["name"];
    const auto store = fields["store"];
    static const StringMap kSchemes{{"s3", "s3://"}, {"gcs", "gs://"}};
    const auto scheme = store ? lookup(kSchemes, lower(store->text())) : "";

    if (source && source->value().is_scalar() && (contains(source->text(), "://") || is_copy || scheme.empty())) {
      attach(field, {.source = with_variables(source->text()), .path = path, .is_copy = is_copy});
    } else if (name && !scheme.empty()) {
      const auto bucket = scheme + with_variables(name->text());
      if (source) import_.ignore(*source, fmt::format("a job uploads no data; use `train cp FOLDER {}`", bucket));
      attach(field, {.source = bucket, .path = path, .is_copy = is_copy});
    } else {
      require_mount(field, path);
    }
    import_.ignore_unread(fields);
  }

  // `mount.path` is as the task names it.
  void attach(const Field& field, Mount mount) {
    const auto path = std::exchange(mount.path, mount_path_for(mount.path));
    mount.source = in_own_home(mount.source);
    const bool is_local = !is_remote(mount.source) && !find_map_rule(import_.given().path_map, mount.source);
    const auto extension = Path(path).extension();
    const bool is_one_file =
        is_local ? is_file(mount.source) : !extension.empty() && Path(mount.source).extension() == extension;

    if (import_.is_supplied(mount.path)) {
      relocate(path, mount.path);
    } else if (is_local && !path_exists(mount.source)) {
      import_.require(field, fmt::format("there is no {}", mount.source),
                      fmt::format("give --mount source=URI,path={}", shell_quote(mount.path)));
    } else if (is_local && !import_.runs_here()) {
      send_local_files(field, mount.source, path);
    } else if (is_one_file && mount.is_copy) {
      // A copy is always a folder.
      mount.path = fmt::format("/mnt/files/{}", spec_.mounts.size());
      relocate(path, join_path(mount.path, base_name(mount.source)));
      import_.attach(field, std::move(mount));
    } else {
      relocate(path, mount.path);
      import_.attach(field, std::move(mount));
    }
  }

  // Only the code and single files travel with a job. The replica links them to where the task expects them.
  void send_local_files(const Field& field, const std::string& source, const std::string& path) {
    auto& code = spec_.code;
    if (code.source.empty() && import_.given().code.source.empty() && is_folder(source)) code.source = source;
    const auto& sent = code.source.empty() ? import_.given().code.source : code.source;
    auto sent_as = sent.empty() ? std::nullopt : path_below(real_path(sent), real_path(source));
    if (!sent_as && is_file(source)) {
      code.files.push_back({.path = source});
      sent_as = base_name(source);
    }
    if (!sent_as) {
      import_.require(field, fmt::format("{} is outside {}, the one folder that is sent", source, sent),
                      fmt::format("upload it with `train cp`, and give --mount source=URI,path={},mode=copy",
                                  shell_quote(mount_path_for(path))));
      return;
    }
    const auto target = "\"$PWD\"/" + shell_quote(*sent_as);
    if (target != path_word(path)) link(path, target, "|| exit");
  }

  [[nodiscard]] std::string with_moved_paths(std::string text, std::string_view workdir) const {
    const auto move = [&](const std::string& path, std::string_view new_path) {
      text = replace_path(text, path, new_path);
      if (!path.starts_with('~')) return;
      for (const auto* home : {"$HOME", "${HOME}"}) text = replace_path(text, home + path.substr(1), new_path);
    };
    // In this order, a path comes before the folders that hold it.
    for (auto moved = moved_paths_.rbegin(); moved != moved_paths_.rend(); ++moved) move(moved->first, moved->second);
    move(std::string(kSkyWorkdir), workdir);
    return text;
  }

  std::string script_from(const Field& field, const std::string& text) {
    return with_moved_paths(import_.without_credentials(field, text), "\"$SKYPILOT_WORKDIR\"");
  }

  // https://docs.skypilot.co/en/latest/running-jobs/environment-variables.html
  [[nodiscard]] Prelude prelude_for(const std::string& commands, std::string_view prefix) const {
    auto prelude = links_;
    if (mentions_variable(commands, "SKYPILOT_WORKDIR")) prelude.set("SKYPILOT_WORKDIR", "$PWD");
    prelude.define_host_list();
    prelude.set(fmt::format("{}NODE_IPS", prefix), "$(train_hosts chief worker | sed 's/:[0-9]*$//')");
    prelude.set(fmt::format("{}NODE_RANK", prefix), "$TRAIN_RANK");
    prelude.set(fmt::format("{}NUM_GPUS_PER_NODE", prefix), std::to_string(gpus_));
    prelude.set("SKYPILOT_NUM_NODES", "$TRAIN_WORLD_SIZE");
    prelude.set("SKYPILOT_TASK_ID", "$TRAIN_JOB_NAME");
    return prelude;
  }

  void read_commands() {
    const auto run = fields_.required("run");
    if (spec_.roles.size() > 1 && starts_mpi(run.text())) throw mpi_error(run, "this task");
    const auto commands = script_from(run, import_.with_arguments(run, run.text()));
    spec_.program = prelude_for(commands, "SKYPILOT_").in_bash(commands);
    // The program starts in the workdir.
    for (auto& [name, value] : spec_.env) value = with_moved_paths(value, ".");

    const auto setup = fields_["setup"];
    if (!setup || trim(setup->text()).empty()) return;
    const auto setup_commands = script_from(*setup, trim(setup->text()));
    spec_.code.setup = prelude_for(setup_commands, "SKYPILOT_SETUP_").text() + "bash -c " + shell_quote(setup_commands);
  }

  Fields fields_;
  JobImport import_;
  JobSpec& spec_ = import_.spec;
  int gpus_ = 0;
  Prelude links_;
  StringMap moved_paths_;
};

}  // namespace

std::optional<NativeJob> read_skypilot_task(const NativeFile& file, const NativeRequest& request) {
  const auto task = file.find_job(is_skypilot_task);
  if (!task) return std::nullopt;
  return SkyTaskReader(*task, request).read(file.name);
}

}  // namespace train
