#include "backends/slurm/replica_access.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "backends/common/inside/nvidia_smi.hpp"
#include "backends/common/inside/socket_tunnel.hpp"
#include "backends/common/inside/start_report.hpp"
#include "core/base/number.hpp"
#include "core/os/environment.hpp"
#include "core/os/process.hpp"
#include "core/os/random.hpp"
#include "core/os/signals.hpp"
#include "core/storage/store.hpp"

namespace train::slurm {
namespace {

constexpr const char* kInsideScript =
#include "backends/slurm/inside.sh.inc"
    ;

std::string new_mark() { return random_hex(32); }

class StepTunnel : public Tunnel {
 public:
  explicit StepTunnel(std::unique_ptr<ShellProcess> step)
      : step_(std::move(step)), arrived_(step_->take_unread()), socket_(make_socket_tunnel(step_->take_socket())) {}

  void write(std::string_view bytes) override { socket_->write(bytes); }
  [[nodiscard]] std::size_t queued_bytes() const override { return socket_->queued_bytes(); }
  // bash cannot close half of a socket.
  bool close_input() override { return false; }

  [[nodiscard]] pollfd poll_request() const override {
    auto request = socket_->poll_request();
    if (!arrived_.empty()) request.events |= POLLOUT;
    return request;
  }
  std::string pump() override { return std::exchange(arrived_, {}) + socket_->pump(); }
  [[nodiscard]] bool is_closed() const override { return socket_->is_closed(); }

 private:
  std::unique_ptr<ShellProcess> step_;
  std::string arrived_;
  std::unique_ptr<Tunnel> socket_;
};

// What comes before the mark is from the user's start-up files.
void copy_after_mark(const File& from, int to, const std::string& mark) {
  const File destination(fcntl(to, F_DUPFD_CLOEXEC, 0), "the output");
  std::optional<std::string> before_mark = "";
  std::array<char, 64 * kKiB> buffer;
  while (true) {
    pollfd readable{.fd = from.descriptor(), .events = POLLIN};
    throw_if_interrupted();
    if (poll(&readable, 1, -1) <= 0) continue;
    std::string bytes(buffer.data(), from.read_some(buffer.data(), buffer.size()));
    if (bytes.empty()) return;
    if (before_mark) {
      const auto parts = split_once(before_mark->append(bytes), mark);
      if (!parts) continue;
      bytes = parts->second;
      before_mark.reset();
    }
    destination.write(bytes);
  }
}

class SlurmReplicas : public ReplicaAccess {
 public:
  SlurmReplicas(LoginNode& node, std::string folder, JobFiles files, Reporter& reporter)
      : node_(node), folder_(std::move(folder)), files_(std::move(files)), reporter_(reporter) {}

  int run(const ReplicaStatus& replica, const ReplicaCommand& command) override {
    // Its first line is the ID of srun's process. inside.sh adds the others.
    const auto report_file = fmt::format("{}/.exec-{}", folder_, new_mark());
    const auto quoted_file = shell_quote(report_file);
    int exit_code = 0;
    try {
      exit_code = run_step(replica, command, report_file);
    } catch (const Error&) {
      // Without a terminal, nothing tells the other end that ssh has gone.
      forget_interruption();
      try_to_clean_up([&] { node_.run(fmt::format("kill \"$(head -n 1 {0})\"; rm -f {0}", quoted_file)); });
      throw;
    }

    auto lines = node_.run(fmt::format("cat {0}; rm -f {0}", quoted_file)).output;
    const auto report = take_start_report(lines);
    if (!report) return exit_code;
    if (!report->has_command) throw CommandNotFound(replica.replica, command.words);
    if (!report->has_program_variables) reporter_.warn(describe_unreadable_variables(replica.replica));
    return static_cast<int>(to_integer(trim(cut(lines, "exit ").second)).value_or(exit_code));
  }

  std::unique_ptr<Tunnel> connect(const ReplicaStatus& replica, int port) override {
    const auto mark = new_mark();
    auto process = node_.start("exec " + step(replica, "--unbuffered", {"connect", std::to_string(port), mark}));
    if (process->read_until(mark)) return std::make_unique<StepTunnel>(std::move(process));
    if (contains(process->errors(), "Connection refused")) throw NothingListens(replica.replica, port);
    throw script_error({.exit_code = 1, .errors = process->errors()}, "connect to " + replica.replica.name());
  }

  ReplicaUsage measure(const ReplicaStatus& replica) override {
    const auto mark = new_mark();
    Strings words{"measure"};
    append(words, gpu_query());
    const auto process = node_.start(fmt::format("{} </dev/null; printf {}", step(replica, "", words), mark));
    const auto output = process->read_until(mark).value_or("");
    const auto [figures, gpus] = cut(output, "\ngpus\n");

    enum Figure : std::uint8_t {
      ticks_per_second,
      page_size,
      first_time,
      first_ticks,
      first_pages,
      time,
      ticks,
      pages,
      count
    };
    std::vector<double> numbers;
    for (const auto& word : split(trim(figures), " ")) numbers.push_back(to_number(word).value_or(0));
    if (numbers.size() != count) throw script_error({.exit_code = 1, .errors = process->errors()}, "measure it");

    const double used_seconds = std::max(0.0, numbers[ticks] - numbers[first_ticks]) / numbers[ticks_per_second];
    ReplicaUsage usage{.cpu_cores = used_seconds / (numbers[time] - numbers[first_time]),
                       .memory_bytes = static_cast<std::int64_t>(numbers[pages] * numbers[page_size])};
    if (contains(output, "\ngpus\n")) read_gpu_query(gpus, usage);
    return usage;
  }

 private:
  int run_step(const ReplicaStatus& replica, const ReplicaCommand& command, const std::string& report_file) {
    Strings words{"enter", report_file};
    for (const auto& [name, value] : command.variables) words.push_back(join({name, value}, "="));
    words.emplace_back("--");
    append(words, command.words);

    const auto mark = new_mark();
    const auto script = fmt::format("echo $$ >{}\n{}exec {}", shell_quote(report_file),
                                    command.has_terminal ? "" : fmt::format("printf {}\n", mark),
                                    step(replica, command.has_terminal ? "--pty" : "", words));
    Pipe output;
    const pid_t child = start_process({.command = node_.command_for(script, command.has_terminal),
                                       .environment = whole_environment(),
                                       .input = command.input,
                                       .output = command.has_terminal ? command.output : output.writer.descriptor(),
                                       .errors = command.errors});
    output.writer = File();
    int status = 0;
    try {
      copy_after_mark(output.reader, command.output, mark);
      while (waitpid(child, &status, 0) < 0 && errno == EINTR) throw_if_interrupted();
    } catch (const Error&) {
      kill(child, SIGTERM);
      throw;
    }
    return exit_code_of(status);
  }

  // Which part of a heterogeneous job the replica is in.
  [[nodiscard]] int group_of(const Replica& replica) const {
    const auto replicas = replicas_of_layout(files_.job["roles"].text());
    std::int64_t rank = std::ranges::find(replicas, replica) - replicas.begin();
    int group = 0;
    for (const auto& size : files_.job["groups"].items()) {
      rank -= size.integer();
      if (rank >= 0) ++group;
    }
    return group;
  }

  [[nodiscard]] std::string step(const ReplicaStatus& replica, const std::string& option,
                                 const Strings& arguments) const {
    Strings words{"srun",       "--jobid=" + files_.id,       "--overlap", "--nodes=1",
                  "--ntasks=1", "--nodelist=" + replica.node, "--quiet",   "--chdir=" + folder_};
    if (files_.job["groups"].items().size() > 1)
      words.push_back(fmt::format("--het-group={}", group_of(replica.replica)));
    if (!option.empty()) words.push_back(option);
    append(words, files_.job["container"].texts());
    append(words, {"bash", "-c", kInsideScript, "train", fmt::format("{}/{}", folder_, replica.replica.name())});
    append(words, arguments);
    for (auto& word : words) word = shell_quote(word);
    return join(words, " ");
  }

  LoginNode& node_;
  std::string folder_;
  JobFiles files_;
  Reporter& reporter_;
};

}  // namespace

std::unique_ptr<ReplicaAccess> make_replica_access(LoginNode& node, std::string folder, JobFiles files,
                                                   Reporter& reporter) {
  return std::make_unique<SlurmReplicas>(node, std::move(folder), std::move(files), reporter);
}

}  // namespace train::slurm
