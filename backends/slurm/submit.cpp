#include "backends/slurm/submit.hpp"

#include <fmt/format.h>

#include "backends/common/packages.hpp"
#include "backends/slurm/cluster_store.hpp"
#include "backends/slurm/queue.hpp"
#include "core/document/json.hpp"
#include "core/os/random.hpp"
#include "core/spec/names.hpp"
#include "core/storage/copy_file.hpp"

namespace train::slurm {
namespace {

constexpr std::size_t kInstanceDigits = 16;
// Sending this much costs less than asking whether it is there.
constexpr std::uint64_t kSmallCode = 32 * kKiB;
constexpr int kNameTakenCode = 17;

// sbatch's variables beat a script's options. Those that a site sets as defaults stay, unless the job has its own.
std::string without_rival_variables(const Plan& plan) {
  Strings kept;
  for (const auto* name : {"account", "partition", "qos", "constraint", "reservation", "wckey"}) {
    if (!contains(plan.body["options"].texts(), name)) kept.push_back("SBATCH_" + upper(name));
  }
  // From inside another job, Slurm's variables would describe that one.
  return fmt::format(R"sh(set -f
for word in $(export -p); do
  case ${{word%%=*}} in
    {}SLURM_CONF | SLURM_CONF_SERVER | SLURM_JWT | *[!A-Z_0-9]*) ;;
    SBATCH_* | SLURM_* | SRUN_*) unset "${{word%%=*}}" ;;
  esac
done
)sh",
                     kept.empty() ? "" : join(kept, " | ") + " | ");
}

// In the job's folder. It prints the ID.
std::string sbatch_commands(LoginNode& node, const Plan& plan) {
  return without_rival_variables(plan) + fmt::format(R"sh({} >cluster
id=$(sbatch --parsable job.sbatch) || exit
id=${{id##*[!0-9;a-zA-Z_-]}}
ln -s "${{id%%;*}}" id 2>/dev/null
echo "${{id%%;*}}"
)sh",
                                                     cluster_name_commands(node));
}

// For a folder whose last submit may or may not have reached Slurm. It ends the script if it finds the job.
constexpr std::string_view kFindSubmittedJob = R"sh(if [ ! -L id ]; then
  queued=$(squeue --noheader --me --all --format='%Z|%i') || exit
  id=$(printf '%s\n' "$queued" | grep -F "$PWD|" | sed 's/.*|//; s/+.*//; q')
  if [ -n "$id" ]; then ln -s "$id" id 2>/dev/null; fi
fi
readlink id && exit
)sh";

// printf is built into the shell, so this starts no process, and the bytes are on no command line.
std::string writing_command(const std::string& name, std::string_view bytes) {
  std::string format;
  for (const char c : bytes) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '\\' && c != '%' && c != '\'';
    format += is_plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return fmt::format("printf -- '{}' >{} &&\n", format, shell_quote(name));
}

std::string write_small_files(const Job& job, const Plan& plan, const Value& stored) {
  auto commands = writing_command("job.json", to_json(stored) + "\n");
  commands += writing_command("job.sbatch", plan.body["script"].text());
  for (const auto& [name, text] : plan.body["files"].members()) commands += writing_command(name, text.text());
  if (job.archive && job.archive->size <= kSmallCode)
    commands += writing_command("code.tar.gz", job.archive->file->read_at(0, job.archive->size));
  if (job.secret_values.empty()) return commands;

  std::string exports;
  for (const auto& [name, value] : job.secret_values)
    exports += fmt::format("export {}={}\n", name, shell_quote(value));
  commands += writing_command("secrets.sh", exports);
  // So that any later `train logs` can hide them.
  return commands + writing_command("secrets.json", to_json(job.secret_values));
}

void upload(LoginNode& node, const File& file, const std::string& name, const std::string& path) {
  copy_file(source_of(file, name), *make_cluster_store(node, "/"), path);
}

}  // namespace

std::string store_code(LoginNode& node, const Archive& archive) {
  const auto folder = node.path_of("code");
  auto path = fmt::format("{}/{}.tar.gz", folder, archive.digest);
  // Touching it keeps a `delete` from taking it for unused.
  const auto script = fmt::format("(umask 077 && mkdir -p {0}) && if [ -f {1} ]; then touch {1} && echo present; fi",
                                  shell_quote(folder), shell_quote(path));
  if (node.require(script, "create " + folder).empty()) upload(node, *archive.file, "the code", path);
  return path;
}

std::optional<Submitted> submit_job(LoginNode& node, const Job& job, const Plan& plan, Context& context) {
  const auto instance = random_hex(kInstanceDigits);
  const auto jobs_folder = node.path_of("jobs");
  const auto draft = ".new-" + instance;
  auto stored = plan.body["job"];
  stored.set("instance", instance);
  stored.set("createTime",
             static_cast<std::int64_t>(std::chrono::floor<Seconds>(context.clock.now()).time_since_epoch().count()));

  const auto make_draft = fmt::format("umask 077 && mkdir -p {0}/{1} && cd {0}/{1}", shell_quote(jobs_folder), draft);
  if (!plan.body["packages"].empty()) node.require(make_draft, "create a folder in " + jobs_folder);
  for (const auto& [name, location] : plan.body["packages"].members()) {
    upload(node, download_package(context, location.text()), location.text(),
           fmt::format("{}/{}/{}", jobs_folder, draft, name));
  }
  const bool has_large_code = job.archive && job.archive->size > kSmallCode;
  const auto link_code = has_large_code ? fmt::format("{{ ln -f {0} code.tar.gz || cp {0} code.tar.gz; }} && ",
                                                      shell_quote(store_code(node, *job.archive)))
                                        : "";

  // If the connection drops, this runs again, and may then find the name taken by its own first run.
  const auto script = fmt::format(
      R"sh(({make_draft} && {write_files}{link_code}echo {instance} >instance) && cd {jobs} || exit
if mv -T {draft} {name} 2>/dev/null; then
  cd {name} || exit
else
  rm -rf {draft}
  cd {name} 2>/dev/null && [ "$(cat instance)" = {instance} ] || exit {taken}
  {find_submitted}fi
{sbatch})sh",
      fmt::arg("make_draft", make_draft), fmt::arg("write_files", write_small_files(job, plan, stored)),
      fmt::arg("link_code", link_code), fmt::arg("instance", instance), fmt::arg("jobs", shell_quote(jobs_folder)),
      fmt::arg("draft", draft), fmt::arg("name", dns_name(job.spec.name)), fmt::arg("taken", kNameTakenCode),
      fmt::arg("find_submitted", kFindSubmittedJob), fmt::arg("sbatch", sbatch_commands(node, plan)));
  const auto result = node.run(script);
  if (result.exit_code == kNameTakenCode) return std::nullopt;
  if (result.exit_code == 0) {
    if (!result.errors.empty()) context.reporter.warn("Slurm says: " + result.errors);
    return Submitted{.job = std::move(stored), .id = trim(result.output)};
  }

  // After a timeout Slurm may have the job all the same, and the next submit finds out.
  const auto error = script_error(result, "submit the job");
  if (!contains(result.errors, "Socket timed out")) {
    node.run(fmt::format(R"sh(cd {} && {{ [ "$(cat {name}/instance)" != {} ] || rm -rf {name}; rm -rf {}; }})sh",
                         shell_quote(jobs_folder), instance, draft, fmt::arg("name", dns_name(job.spec.name))));
  }
  throw Error(error);
}

void finish_submit(LoginNode& node, const Job& job, const Plan& plan) {
  // Whoever has claimed the name is given a moment first. If both submit, only one of the two jobs runs.
  constexpr std::string_view kAwaitId =
      "for _ in $(seq 100); do [ -L id ] || [ ! -f job.json ] || sleep 0.1; done\n[ -f job.json ] || exit 0\n";
  node.require(
      fmt::format("cd {} 2>/dev/null || exit 0\n{}{}{}", shell_quote(node.path_of("jobs/" + dns_name(job.spec.name))),
                  kAwaitId, kFindSubmittedJob, sbatch_commands(node, plan)),
      "submit the job");
}

void test_submit(LoginNode& node, const Plan& plan) {
  node.require(without_rival_variables(plan) + "sbatch --test-only", "submit the job", plan.body["script"].text());
}

}  // namespace train::slurm
