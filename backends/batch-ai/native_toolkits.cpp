#include "backends/batch-ai/native_toolkits.hpp"

#include <fmt/format.h>

#include "backends/batch-ai/native_storage.hpp"

namespace train::batch_ai {
namespace {

class ToolkitReader {
 public:
  ToolkitReader(const Field& toolkit, const Field& node_count, Prelude& prelude, JobImport& import)
      : toolkit_(toolkit),
        node_count_(node_count),
        nodes_(node_count.integer(1, kMaxReplicas)),
        prelude_(prelude),
        import_(import) {}

  std::string read(const std::string& key) {
    if (key == "tensorFlowSettings") return read_tensorflow();
    if (key == "pyTorchSettings") return read_pytorch();
    if (key == "customToolkitSettings") return read_custom();
    if (key == "caffe2Settings") return read_caffe2();
    if (key == "horovodSettings" || key == "customMpiSettings") throw mpi_error(toolkit_, "this toolkit");
    return read_mpi_toolkit(key);
  }

 private:
  [[nodiscard]] Fields python_fields(Strings keys) const {
    append(keys, {"pythonScriptFilePath", "pythonInterpreterPath"});
    return job_json_fields(toolkit_, keys);
  }

  // The service passes the arguments as shell text.
  [[nodiscard]] std::string with_words(const std::string& program, const std::optional<Field>& arguments) const {
    return import_.with_arguments(toolkit_, arguments ? program + " " + arguments->text() : program);
  }

  static std::string python_script(const Fields& fields) {
    std::string python = "python";
    fields.read("pythonInterpreterPath", python);
    return fmt::format("{} {}", python, word_with_variables(fields.required("pythonScriptFilePath").text()));
  }

  void note_processes(int processes) {
    if (processes == nodes_) return;
    import_.ignore(node_count_, fmt::format("each of the {} processes is a replica with a node of its own", processes));
  }

  void add_tensorflow_hosts() {
    prelude_.define_host_list();
    prelude_.set("AZ_BATCHAI_WORKER_HOSTS", "$(train_hosts chief worker | paste -s -d , -)");
    prelude_.set("AZ_BATCHAI_PS_HOSTS", "$(train_hosts ps | paste -s -d , -)");
  }

  std::string read_tensorflow() {
    const auto fields = python_fields({"masterCommandLineArgs", "workerCommandLineArgs",
                                       "parameterServerCommandLineArgs", "workerCount", "parameterServerCount"});
    const int workers = count_under(fields, "workerCount", 1, nodes_);
    const int servers = count_under(fields, "parameterServerCount", 0, workers > 1 ? 1 : 0);
    note_processes(workers);

    // The service's master is its worker 0.
    auto& spec = import_.spec;
    spec.framework = Framework::tensorflow;
    spec.roles[workers + servers == 1 ? RoleKind::chief : RoleKind::worker].replicas = workers;
    if (servers > 0) spec.roles[RoleKind::ps].replicas = servers;
    if (workers + servers > 1 && !import_.is_at_home()) add_tensorflow_hosts();
    prelude_.set("AZ_BATCHAI_TASK_INDEX", "$TRAIN_INDEX");

    const auto script = python_script(fields);
    const auto master_arguments = fields["masterCommandLineArgs"];
    auto master = with_words(script, master_arguments);
    std::string other_cases;
    if (servers > 0) {
      const auto arguments = fields["parameterServerCommandLineArgs"];
      other_cases += fmt::format("  ps-*) {} ;;\n", with_words(script, arguments ? arguments : master_arguments));
    }
    const auto worker_arguments = workers > 1 ? fields["workerCommandLineArgs"] : std::nullopt;
    if (worker_arguments && with_words(script, worker_arguments) != master) {
      other_cases += fmt::format("  worker-[1-9]*) {} ;;\n", with_words(script, worker_arguments));
    }
    for (const auto& field : fields.unread()) import_.ignore(field, "the job has no such replica");
    // Several backends run one command on all replicas.
    if (other_cases.empty()) return master;
    return fmt::format("case $TRAIN_ROLE-$TRAIN_INDEX in\n{}  *) {} ;;\nesac", other_cases, master);
  }

  std::string read_pytorch() {
    const auto fields = python_fields({"commandLineArgs", "processCount", "communicationBackend"});
    const auto written = fields["communicationBackend"];
    const auto backend = written ? written->choice({"tcp", "gloo", "nccl", "mpi"}) : "tcp";
    if (written && backend == "mpi") throw mpi_error(*written, "this backend");

    const int processes = count_under(fields, "processCount", 1, nodes_);
    note_processes(processes);
    import_.spec.framework = Framework::pytorch;
    import_.set_nodes(processes);
    prelude_.set("AZ_BATCHAI_TASK_INDEX", "$TRAIN_RANK");
    prelude_.set("AZ_BATCHAI_PYTORCH_BACKEND", backend);
    prelude_.set("AZ_BATCHAI_PYTORCH_INIT_METHOD", R"("tcp://$MASTER_ADDR:$MASTER_PORT")");
    return with_words(python_script(fields), fields["commandLineArgs"]);
  }

  std::string read_caffe2() {
    const auto fields = python_fields({"commandLineArgs"});
    import_.set_nodes(nodes_);
    prelude_.set("AZ_BATCHAI_TASK_INDEX", "$TRAIN_RANK");
    return with_words(python_script(fields), fields["commandLineArgs"]);
  }

  std::string read_custom() {
    const auto command = job_json_fields(toolkit_, {"commandLine"}).required("commandLine");
    const bool uses_mpi = starts_mpi(command.text()) || mentions_variable(command.text(), "AZ_BATCHAI_MPI_HOST_FILE");
    if (nodes_ > 1 && uses_mpi) throw mpi_error(command, "this command");
    if (nodes_ > 1) import_.ignore(node_count_, "the custom toolkit runs its command on one node only");
    import_.set_nodes(1);
    return import_.with_arguments(command, command.text());
  }

  // CNTK, Caffe and Chainer, which run by themselves only as one process.
  std::string read_mpi_toolkit(const std::string& key) {
    Strings keys{"commandLineArgs", "processCount"};
    if (key != "chainerSettings") keys.emplace_back("configFilePath");
    if (key == "cntkSettings") keys.emplace_back("languageType");
    const auto fields = python_fields(keys);
    if (count_under(fields, "processCount", 1, nodes_) > 1)
      throw mpi_error(toolkit_, "on several processes, this toolkit");
    note_processes(1);
    import_.set_nodes(1);

    const auto config = fields["configFilePath"];
    const auto* tool = key == "cntkSettings" ? "cntk configFile=" : "caffe train -solver ";
    const auto program = config ? tool + word_with_variables(config->text()) : python_script(fields);
    if (const auto language = fields["languageType"]) (void)language->choice({config ? "BrainScript" : "Python"});
    auto command = with_words(program, fields["commandLineArgs"]);
    for (const auto& field : fields.unread()) import_.ignore(field, "the job runs its configFilePath");
    return command;
  }

  const Field& toolkit_;
  const Field& node_count_;
  int nodes_;
  Prelude& prelude_;
  JobImport& import_;
};

}  // namespace

const Strings& toolkit_keys() {
  static const Strings kKeys{"tensorFlowSettings", "pyTorchSettings",       "cntkSettings",
                             "caffeSettings",      "caffe2Settings",        "chainerSettings",
                             "horovodSettings",    "customToolkitSettings", "customMpiSettings"};
  return kKeys;
}

std::string read_toolkit(const Fields& properties, Prelude& prelude, JobImport& import) {
  std::string chosen;
  for (const auto& key : toolkit_keys()) {
    const auto field = properties[key];
    if (field && !chosen.empty()) throw field->error("the job already has " + chosen, "keep one toolkit");
    if (field) chosen = key;
  }
  if (chosen.empty())
    throw properties.whole().error("the job has no toolkit", "add one of " + join(toolkit_keys(), ", "));
  return ToolkitReader(properties.required(chosen), properties.required("nodeCount"), prelude, import).read(chosen);
}

}  // namespace train::batch_ai
