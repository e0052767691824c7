#include <fmt/format.h>

#include "cli/flags/common_flags.hpp"
#include "cli/flags/splitting.hpp"
#include "cli/job/job_flags.hpp"
#include "core/spec/by_path.hpp"

// What runs, and the code that is sent along.
namespace train::cli {
namespace {

void claim_program(JobSpecBuilder& builder, const FlagValue& value) {
  auto& earlier = builder.layer.program_flag;
  if (!earlier.empty() && earlier != value.flag->name) {
    throw usage_error(fmt::format("--{} already says what to run", earlier), "keep one of the two");
  }
  earlier = value.flag->name;
}

template <Program::Kind Kind>
void set_program(JobSpecBuilder& builder, const FlagValue& value) {
  claim_program(builder, value);
  builder.spec.program = {Kind, value.items};
}

// The first --command of a layer replaces the program, and later ones add words to it.
void add_command(JobSpecBuilder& builder, const FlagValue& value) {
  const bool is_first = builder.layer.program_flag.empty();
  claim_program(builder, value);

  const auto add_to = [&](Program& program) {
    if (builder.roles_are_pools && program.kind == Program::Kind::module) {
      builder.notices.ignored("--command is ignored for a pool that runs a Python module, as by gcloud");
      return;
    }
    if (is_first) program = {Program::Kind::command, {}};
    append(program.words, value.items);
  };
  add_to(builder.spec.program);
  if (!builder.roles_are_pools) return;
  for (auto& [kind, role] : builder.spec.roles) {
    if (role.program) add_to(*role.program);
  }
}

void set_image(JobSpecBuilder& builder, const FlagValue& value) {
  builder.spec.image = value.text();
  builder.spec.image_installs_packages = false;
  builder.layer.has_image = true;
}

void set_framework(JobSpecBuilder& builder, const FlagValue& value) {
  builder.spec.framework = parse_framework(value.text());
  builder.has_framework = true;
}

void set_nproc_per_node(JobSpecBuilder& builder, const FlagValue& value) {
  builder.spec.nproc_is_auto = value.text() == "auto";
  builder.spec.nproc_per_node = builder.spec.nproc_is_auto ? 1 : replica_count_in(value, 1);
}

template <std::string Code::* Member>
void set_code(JobSpecBuilder& builder, const FlagValue& value) {
  builder.spec.code.*Member = value.text();
}

void set_install(JobSpecBuilder& builder, const FlagValue& value) { builder.spec.code.installs_source = value.is_on(); }

void set_packages(JobSpecBuilder& builder, const FlagValue& value) { builder.spec.code.packages = value.items; }

void add_file(JobSpecBuilder& builder, const FlagValue& value) {
  const auto [path, replaces] = split_file(value.text());
  put_by_path(builder.spec.code.files, ShippedFile{path, replaces});
}

std::optional<Span> find_file_path(const std::string& item) { return Span{0, split_file(item).first.size()}; }

void set_staging(JobSpecBuilder& builder, const FlagValue& value) { builder.spec.staging = value.text(); }

}  // namespace

JobFlags program_flags() {
  using Kind = Program::Kind;
  return {
      {text_flag(kProgramGroup, "module-name", "MODULE", "Run a Python module, such as trainer.task").everyday(),
       set_program<Kind::module>},
      {text_flag(kProgramGroup, "script", "FILE", "Upload and run a script or a notebook").everyday().path(),
       set_program<Kind::script>},
      {list_flag(kProgramGroup, "command", "WORD,...", "Run a program, without a shell")
           .everyday()
           .repeating_as_one_value()
           .free_text()
           .user_only(),
       add_command},
      {text_flag(kProgramGroup, "shell", "TEXT", "Run a shell command; the arguments after -- are its \"$@\"")
           .everyday()
           .free_text()
           .user_only(),
       set_program<Kind::shell>},
      {text_flag(kProgramGroup, "image", "IMAGE", "The container image; with nothing else to run, its entrypoint runs")
           .everyday(),
       set_image},
      {text_flag(kProgramGroup, "framework", "NAME", "The ML framework")
           .everyday()
           .one_of({"tensorflow", "pytorch", "jax", "xgboost", "none"}),
       set_framework},
      {text_flag(kProgramGroup, "nproc-per-node", "N|auto",
                 "Processes on each replica, started by torchrun (default for PyTorch: one per GPU)"),
       set_nproc_per_node},

      {text_flag(kCodeGroup, "package-path", "DIR", "Upload a Python package, and install its project if there is one")
           .everyday()
           .path(),
       set_code<&Code::package_path>},
      {list_flag(kCodeGroup, "packages", "FILE,...", "Archives or wheels to install, local or in storage")
           .path_or_uri(),
       set_packages},
      {text_flag(kCodeGroup, "source", "DIR", "Upload a whole folder, as the working directory").everyday().path(),
       set_code<&Code::source>},
      {toggle_flag(kCodeGroup, "install", "Install the project in --source, and its dependencies (default for `run`)"),
       set_install},
      {text_flag(kCodeGroup, "requirements", "FILE",
                 "Install requirements.txt, pyproject.toml, uv.lock or environment.yml")
           .everyday()
           .path(),
       set_code<&Code::requirements>},
      {text_flag(kCodeGroup, "setup", "TEXT", "A shell command to run on each replica before anything is installed")
           .free_text()
           .user_only(),
       set_code<&Code::setup>},
      {text_flag(kCodeGroup, "file", "FILE[=URI]", "Upload a file, and use it wherever the arguments say URI")
           .repeating()
           .path(find_file_path),
       add_file},
      {text_flag(kCodeGroup, "staging-bucket", "URI", "Where large code is stored (default: under the job dir)")
           .for_backends_with(Feature::image)
           .path_or_uri(),
       set_staging},
  };
}

}  // namespace train::cli
