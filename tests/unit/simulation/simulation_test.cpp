// Whole commands against a simulated Kubernetes, under random faults. A seed decides the job, the commands and the
// faults. TRAIN_SIMULATION_SEED=N runs one seed, and TRAIN_SIMULATION_SCHEDULES=N the first N.

#include <fmt/format.h>

#include "cli/app.hpp"
#include "core/os/environment.hpp"
#include "core/os/files.hpp"
#include "unit/simulation/log_check.hpp"
#include "unit/simulation/network.hpp"
#include "unit/support/catch.hpp"
#include "unit/support/command_line.hpp"

namespace train::simulation {
namespace {

constexpr int kSchedules = 10'000;
constexpr int kTimedOut = 124;

constexpr const char* kKubeconfig = R"(
current-context: test
contexts: [{{name: test, context: {{cluster: test, user: test, namespace: ns}}}}]
clusters: [{{name: test, cluster: {{server: "{}"}}}}]
users: [{{name: test, user: {{tokenFile: "{}/{}"}}}}]
)";

// One seed's job, run as a script would run it. Each broken promise is noted in `problems`.
class Simulation {
 public:
  Simulation(int seed, const Sandbox& sandbox)
      : dice_(seed),
        story_(make_story(dice_)),
        server_(story_, clock_, dice_),
        network_(server_, clock_, dice_, sandbox) {}

  void run() {
    Strings submit{"submit", "j", "--image=i", "--shell=prepare; run", "--success=all"};
    submit.push_back(fmt::format("--nodes={}", story_.replicas.size()));
    // Under these two, a lost reply could be answered with a second job.
    if (dice_.chance(50)) submit.emplace_back(dice_.one_of({"--if-exists=replace", "--if-exists=retry"}));

    switch (dice_.between(1, 4)) {
      case 1: wait_with_logs(submit); break;
      case 2: submit_and_wait(submit); break;
      case 3: submit_and_follow(submit); break;
      default: submit_and_time_out(submit);
    }
    check_one_job();
  }

  [[nodiscard]] const Strings& problems() const { return problems_; }
  [[nodiscard]] std::string transcript() const { return transcript_ + network_.trace(); }

 private:
  void wait_with_logs(Strings words) {
    words.emplace_back("--stream-logs");
    const auto outcome = train(words);
    check_exit_code(outcome, result());
    check_logs({.output = outcome.err, .errors = outcome.err});
  }

  void submit_and_wait(const Strings& submit) {
    check_exit_code(train(submit), 0);
    wait_with_logs({"wait", "j"});
  }

  void submit_and_follow(const Strings& submit) {
    check_exit_code(train(submit), 0);
    const auto followed = train({"logs", "j", "--follow"});
    check_exit_code(followed, 0);
    check_logs({.output = followed.out, .errors = followed.err});
    check_exit_code(train({"wait", "j"}), result());
  }

  void submit_and_time_out(const Strings& submit) {
    check_exit_code(train(submit), 0);

    const Seconds timeout(dice_.between(1, 20));
    const auto start = clock_.elapsed();
    const auto outcome = train({"wait", "j", "--stream-logs", fmt::format("--timeout={}s", timeout.count())});
    const auto taken = clock_.elapsed() - start;
    if (taken > timeout + Seconds(2)) problems_.push_back(fmt::format("the wait took {} ms", taken.count()));

    const bool printed_result = contains(outcome.out, "SUCCEEDED") || contains(outcome.out, "FAILED");
    const bool may_time_out = taken >= timeout && !printed_result;
    if (outcome.exit_code != kTimedOut || !may_time_out) {
      check_exit_code(outcome, result());
      check_logs({.output = outcome.err, .errors = outcome.err, .was_cut_short = taken >= timeout});
    }

    const auto logs = train({"logs", "j", "--follow"});
    check_exit_code(logs, 0);
    check_logs({.output = logs.out, .errors = logs.err});
  }

  cli::Outcome train(Strings words) {
    words.emplace_back("--backend=kubernetes");
    const auto out = File::temporary();
    const auto err = File::temporary();
    cli::Terminal terminal(out.descriptor(), err.descriptor());

    network_.begin_command();
    const auto start = clock_.elapsed();
    const int exit_code = cli::run(words, {.terminal = terminal, .transport = network_, .clock = clock_});
    cli::Outcome outcome{.exit_code = exit_code, .out = out.read_at(0, out.size()), .err = err.read_at(0, err.size())};
    transcript_ += fmt::format("$ train {}  # from {} to {} ms, exit {}\n{}{}", join(words, " "), start.count(),
                               clock_.elapsed().count(), exit_code, outcome.err, outcome.out);
    return outcome;
  }

  [[nodiscard]] int result() const { return story_.failure ? 1 : 0; }

  void check_exit_code(const cli::Outcome& outcome, int expected) {
    if (outcome.exit_code == expected) return;
    problems_.push_back(fmt::format("exit code {} in place of {}", outcome.exit_code, expected));
  }

  void check_one_job() {
    Strings expected{"POST jobs/j", "POST services/j", "POST configmaps/j"};
    if (story_.replicas.size() == 1) std::erase(expected, "POST services/j");

    // A ConfigMap's name goes on with a hash.
    Strings writes;
    for (const auto& write : server_.writes()) writes.push_back(cut(write, "-").first);
    if (writes != expected) problems_.push_back("the cluster got " + join(writes, ", "));
  }

  void check_logs(const PrintedLog& log) {
    for (const auto& replica : story_.replicas) append(problems_, check_log(replica, log));
  }

  Dice dice_;
  FakeClock clock_;
  Story story_;
  ApiServer server_;
  FaultyNetwork network_;
  std::string transcript_;
  Strings problems_;
};

}  // namespace

TEST_CASE("under passing faults there is one job, its own exit code, and every line once or a reported gap",
          "[simulation]") {
  const auto only_seed = to_integer(environment_or("TRAIN_SIMULATION_SEED"));
  const auto first = only_seed.value_or(1);
  const auto last = only_seed.value_or(to_integer(environment_or("TRAIN_SIMULATION_SCHEDULES")).value_or(kSchedules));

  const Sandbox sandbox;
  sandbox.write(".kube/config",
                fmt::format(kKubeconfig, ApiServer::kAddress, sandbox.path(), FaultyNetwork::kTokenFile));

  Strings failures;
  std::string first_transcript;
  for (auto seed = first; seed <= last; ++seed) {
    Simulation simulation(static_cast<int>(seed), sandbox);
    simulation.run();
    if (simulation.problems().empty()) continue;
    if (failures.empty()) first_transcript = simulation.transcript();
    failures.push_back(fmt::format("seed {}: {}", seed, join(simulation.problems(), "; ")));
  }

  // Catch2 would fold its lines.
  fmt::print("{}", first_transcript);
  CHECK(failures == Strings());
}

}  // namespace train::simulation
