#include "backends/slurm/submit.hpp"

#include <fmt/format.h>

#include "backends/common/packages.hpp"
#include "backends/slurm/cluster_store.hpp"
#include "backends/slurm/queue.hpp"
#include "core/document/json.hpp"
#include "core/os/paths.hpp"
#include "core/os/random.hpp"
#include "core/spec/names.hpp"
#include "core/storage/copy_file.hpp"

namespace train::slurm {
namespace {

constexpr std::size_t kInstanceDigits = 16;
// Sending this much costs less than asking whether it is there.
constexpr std::uint64_t kSmallCode = 32 * kKiB;
constexpr int kNameTakenCode = 17;
// What sbatch says if the folder could not be written, or the name was taken.
constexpr const char* kGotNoScript = "sbatch: error: Batch script is empty!";
// With -C the file is created exclusively, so of several IDs the first stays. job.sh does the same.
constexpr std::string_view kRecordId = R"sh(set -C; echo "$id" 2>/dev/null >id; set +C)sh";

bool has_large_code(const Job& job) { return job.archive && job.archive->size > kSmallCode; }

// sbatch's variables beat a script's options. Those that a site sets as defaults stay, unless the job has its own.
std::string without_rival_variables(LoginNode& node, const Plan& plan) {
  Strings kept{"SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JWT"};
  for (const auto* name : {"account", "partition", "qos", "constraint", "reservation", "wckey"}) {
    if (!contains(plan.body["options"].texts(), name)) kept.push_back("SBATCH_" + upper(name));
  }
  // From inside another job, Slurm's variables would describe that one.
  return node.unset_command({"SBATCH_", "SLURM_", "SRUN_"}, kept);
}

// In the job's folder, with sbatch's output in $said. It prints the ID.
std::string id_commands() {
  return fmt::format(R"sh(id=${{said##*[!0-9;a-zA-Z_-]}}
id=${{id%%;*}}
{}
echo "$id"
)sh",
                     kRecordId);
}

// In a folder whose last submit may or may not have reached Slurm, after without_rival_variables. It prints the ID.
std::string finishing_commands(LoginNode& node) {
  return node.unset_command({"SQUEUE_"}) + fmt::format(R"sh(if [ ! -s id ]; then
  queued=$(squeue --noheader --me --all --format='%Z|%i') || exit
  id=$(printf '%s\n' "$queued" | grep -F "$PWD|" | sed 's/.*|//; s/+.*//; q')
  if [ -n "$id" ]; then {}; fi
fi
grep -s . id && exit
{} >cluster
said=$({{ cd {} && sbatch --parsable; }} <job.sbatch) || exit
{})sh",
                                                       kRecordId, cluster_name_commands(node),
                                                       shell_quote(node.start_folder()), id_commands());
}

// printf is built into the shell, so this starts no process, and the bytes are on no command line.
std::string printing_command(std::string_view bytes) {
  std::string format;
  for (const char c : bytes) {
    if (c == '\n' || (c >= ' ' && c <= '~' && c != '\\' && c != '%' && c != '\'')) {
      format += c;
    } else {
      const auto octal_digit = [c](int shift) { return "01234567"[static_cast<unsigned char>(c) >> shift & 7]; };
      format += {'\\', octal_digit(6), octal_digit(3), octal_digit(0)};
    }
  }
  return fmt::format("printf -- '{}'", format);
}

std::string writing_command(const std::string& name, std::string_view bytes) {
  return fmt::format("{} >{} &&\n", printing_command(bytes), shell_quote(name));
}

std::string write_small_files(const Job& job, const Plan& plan, const Value& stored) {
  auto commands = writing_command("job.json", to_json(stored) + "\n");
  for (const auto& [name, text] : plan.body["files"].members()) commands += writing_command(name, text.text());
  if (job.archive && !has_large_code(job))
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

// Uploads large code, and gives the command that links it into the current folder.
std::string store_large_code(LoginNode& node, const Job& job) {
  if (!job.archive || !has_large_code(job)) return "";
  return fmt::format("{{ ln -f {0} code.tar.gz || cp {0} code.tar.gz; }} && ",
                     shell_quote(store_code(node, *job.archive)));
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

bool fits_one_request(const Job& job, const Plan& plan) {
  return plan.body["packages"].empty() && !has_large_code(job);
}

std::optional<Submitted> submit_job(LoginNode& node, const Job& job, const Plan& plan, Context& context) {
  const auto instance = random_hex(kInstanceDigits);
  const auto folder = shell_quote(node.path_of("jobs/" + dns_name(job.spec.name)));
  const auto draft_path = node.path_of("jobs/.new-" + instance);
  const auto draft = shell_quote(draft_path);
  auto stored = plan.body["job"];
  stored.set("instance", instance);
  stored.set("createTime",
             static_cast<std::int64_t>(std::chrono::floor<Seconds>(context.clock.now()).time_since_epoch().count()));

  const auto make_draft = fmt::format("umask 077 && mkdir -p {0} && cd {0}", draft);
  if (!plan.body["packages"].empty()) node.require(make_draft, "create a folder in " + node.path_of("jobs"));
  for (const auto& [name, location] : plan.body["packages"].members())
    upload(node, download_package(context, location.text()), location.text(), join_path(draft_path, name));
  const auto link_code = store_large_code(node, job);

  // sbatch starts up while the folder is written, and gets its script only once the name is claimed. `exec >cluster`
  // then closes the pipe, which lets sbatch go on. A lost claim is reported past sbatch, through descriptor 4.
  // The job inherits sbatch's umask, which the other side of the pipe leaves alone.
  // If the connection drops, this runs again, and may then find the name taken by its own first run.
  const auto script = fmt::format(
      R"sh({unset_rivals}print_script() {{ {print_script}; }}
claim_and_print_script() {{
  {make_draft} && print_script >job.sbatch && {write_files}{link_code}echo {instance} >instance || exit
  mv -T {draft} {folder} 2>/dev/null || {{ echo name-is-taken >&4; exit; }}
  print_script && exec >cluster && {print_cluster}
}}
if [ ! -e {folder}/instance ]; then
  said=$({{ claim_and_print_script | sbatch --parsable; }} 4>&1)
  code=$?
  case $said in
  *name-is-taken*) ;;
  *)
    [ "$code" = 0 ] || exit "$code"
    [ -n "$said" ] && cd {folder} || exit
    {print_id}exit ;;
  esac
fi
rm -rf {draft}
cd {folder} 2>/dev/null && [ "$(cat instance)" = {instance} ] || exit {taken}
{finish})sh",
      fmt::arg("unset_rivals", without_rival_variables(node, plan)),
      fmt::arg("print_script", printing_command(plan.body["script"].text())), fmt::arg("make_draft", make_draft),
      fmt::arg("write_files", write_small_files(job, plan, stored)), fmt::arg("link_code", link_code),
      fmt::arg("instance", instance), fmt::arg("draft", draft), fmt::arg("folder", folder),
      fmt::arg("print_cluster", cluster_name_commands(node)), fmt::arg("print_id", id_commands()),
      fmt::arg("taken", kNameTakenCode), fmt::arg("finish", finishing_commands(node)));
  auto result = node.run(script);
  result.errors = trim(replace_all(result.errors, kGotNoScript, ""));
  if (result.exit_code == kNameTakenCode) return std::nullopt;
  if (result.exit_code == 0) {
    if (!result.errors.empty()) context.reporter.warn("Slurm says: " + result.errors);
    return Submitted{.job = std::move(stored), .id = trim(result.output)};
  }

  // After a timeout Slurm may have the job all the same, and the next submit finds out.
  const auto error = script_error(result, "submit the job");
  if (!contains(result.errors, "Socket timed out"))
    node.run(fmt::format(R"sh([ "$(cat {0}/instance)" != {1} ] || rm -rf {0}; rm -rf {2})sh", folder, instance, draft));
  throw Error(error);
}

void finish_submit(LoginNode& node, const Job& job, const Plan& plan) {
  // Whoever has claimed the name is given a moment first. If both submit, only one of the two jobs runs.
  constexpr std::string_view kAwaitId =
      "for _ in $(seq 100); do [ -s id ] || [ ! -f job.json ] || sleep 0.1; done\n[ -f job.json ] || exit 0\n";
  node.require(
      fmt::format("cd {} 2>/dev/null || exit 0\n{}{}{}", shell_quote(node.path_of("jobs/" + dns_name(job.spec.name))),
                  kAwaitId, without_rival_variables(node, plan), finishing_commands(node)),
      "submit the job");
}

void test_submit(LoginNode& node, const Plan& plan) {
  node.require(without_rival_variables(node, plan) + "sbatch --test-only", "submit the job",
               plan.body["script"].text());
}

}  // namespace train::slurm
