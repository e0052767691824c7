#include "backends/slurm/replica_access.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "backends/common/inside/nvidia_smi.hpp"
#include "backends/common/inside/socket_tunnel.hpp"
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
  SlurmReplicas(LoginNode& node, std::string folder, JobFiles files)
      : node_(node), folder_(std::move(folder)), files_(std::move(files)) {}

  int run(const ReplicaStatus& replica, const ReplicaCommand& command) override {
    Strings words{"enter"};
    for (const auto& [name, value] : command.variables) words.push_back(join({name, value}, "="));
    words.emplace_back("--");
    append(words, command.words);

    const auto mark = new_mark();
    const auto pid_file = shell_quote(fmt::format("{}/.exec-{}", folder_, mark));
    const auto script =
        fmt::format("echo $$ >{}\n{}exec {}", pid_file, command.has_terminal ? "" : fmt::format("printf {}\n", mark),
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
      // Without a terminal, nothing tells the other end that ssh has gone.
      try_to_clean_up([&] { node_.run(fmt::format("kill \"$(cat {0})\"; rm -f {0}", pid_file)); });
      throw;
    }
    return exit_code_of(status);
  }

  std::unique_ptr<Tunnel> connect(const ReplicaStatus& replica, int port) override {
    const auto mark = new_mark();
    auto process = std::make_unique<ShellProcess>(
        node_.command_for("exec " + step(replica, "--unbuffered", {"connect", std::to_string(port), mark})));
    if (process->read_until(mark)) return std::make_unique<StepTunnel>(std::move(process));
    if (contains(process->errors(), "Connection refused")) throw NothingListens(replica.replica, port);
    throw script_error({.exit_code = 1, .errors = process->errors()}, "connect to " + replica.replica.name());
  }

  ReplicaUsage measure(const ReplicaStatus& replica) override {
    const auto mark = new_mark();
    Strings words{"measure"};
    append(words, gpu_query());
    ShellProcess process(
        node_.command_for(fmt::format("printf {0}; {1} </dev/null; printf {0}", mark, step(replica, "", words))));
    const auto output = process.read_until(mark) ? process.read_until(mark).value_or("") : "";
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
    if (numbers.size() != count) throw script_error({.exit_code = 1, .errors = process.errors()}, "measure it");

    const double used_seconds = std::max(0.0, numbers[ticks] - numbers[first_ticks]) / numbers[ticks_per_second];
    ReplicaUsage usage{.cpu_cores = used_seconds / (numbers[time] - numbers[first_time]),
                       .memory_bytes = static_cast<std::int64_t>(numbers[pages] * numbers[page_size])};
    if (contains(output, "\ngpus\n")) read_gpu_query(gpus, usage);
    return usage;
  }

 private:
  // Each group of a heterogeneous job is a job of its own, with the next ID.
  [[nodiscard]] std::int64_t slurm_id_of(const Replica& replica) const {
    const auto replicas = replicas_of_layout(files_.job["roles"].text());
    std::int64_t rank = std::ranges::find(replicas, replica) - replicas.begin();
    auto id = to_integer(files_.id).value_or(0);
    for (const auto& group : files_.job["groups"].items()) {
      rank -= group.integer();
      if (rank >= 0) ++id;
    }
    return id;
  }

  [[nodiscard]] std::string step(const ReplicaStatus& replica, const std::string& option,
                                 const Strings& arguments) const {
    Strings words{"srun",       fmt::format("--jobid={}", slurm_id_of(replica.replica)),
                  "--overlap",  "--nodes=1",
                  "--ntasks=1", "--nodelist=" + replica.node,
                  "--quiet",    "--chdir=" + folder_};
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
};

}  // namespace

std::unique_ptr<ReplicaAccess> make_replica_access(LoginNode& node, std::string folder, JobFiles files) {
  return std::make_unique<SlurmReplicas>(node, std::move(folder), std::move(files));
}

}  // namespace train::slurm
