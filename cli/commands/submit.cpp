#include "core/submit/submit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/registry.hpp"
#include "cli/commands/common/command.hpp"
#include "cli/commands/common/build_spec.hpp"
#include "cli/flags/common_flags.hpp"
#include "cli/commands/common/waiting.hpp"
#include "core/base/digest.hpp"
#include "core/base/unicode.hpp"
#include "core/document/json.hpp"
#include "core/document/redacted.hpp"
#include "core/document/yaml.hpp"
#include "core/os/random.hpp"
#include "core/os/real_clock.hpp"
#include "core/spec/spec_check.hpp"
#include "core/spec/spec_file.hpp"
#include "core/submit/stage.hpp"

namespace train::cli {
namespace {

constexpr const char* kMasked =
    "a secret is masked as ***, so this output would not run as it is; --show-secrets prints it whole";

JobSpec checked_spec(const Call& call, const Backend* backend, Notices& notices) {
  auto spec = build_spec(call, backend, notices);
  if (spec.name.empty() && call.operands.empty()) {
    spec.name = call.find(kDryRun)
                    ? "job"
                    : fmt::format("job-{}-{}", format_time(real_clock().now(), "%Y%m%d-%H%M%S"), random_hex(4));
  }
  check_spec(spec);
  // They may stand in an argument too, and must not show there either.
  register_secrets(spec, notices);
  return spec;
}

// Unset for the native form.
std::optional<bool> wants_json(const Call& call) {
  if (!call.find(kFormat)) return std::nullopt;
  const auto kind = job_format(call, "").kind();
  if (kind == Format::Kind::json || kind == Format::Kind::yaml) return kind == Format::Kind::json;
  call.terminal.warn("a dry run prints only JSON or YAML, so this --format has no effect");
  return std::nullopt;
}

void print_spec(const Call& call) {
  Notices notices;
  auto file = write_spec(checked_spec(call, nullptr, notices));
  notices.flush(call.terminal, call.is_on(kStrict));
  if (!call.is_on(kShowSecrets) && std::exchange(file, redacted(file)) != file) call.terminal.warn(kMasked);
  call.terminal.print(wants_json(call).value_or(false) ? to_pretty_json(file) : to_yaml(file));
}

void print_files(const Call& call) {
  const Format format(call.get(kFormat, "value(path)"), Strings{"path", "size"});
  Notices notices;
  auto spec = build_spec(call, nullptr, notices);
  notices = {};  // they are about machines and images
  const auto bundle = collect_code(spec, notices);
  notices.flush(call.terminal, call.is_on(kStrict));
  List files;
  std::uint64_t total = 0;
  for (const auto& [name, file] : bundle.files) {
    files.emplace_back(
        Map{{"path", is_utf8(name) ? name : printable(name)}, {"size", static_cast<std::int64_t>(file.size)}});
    total += file.size;
  }
  call.terminal.print(format.print(files, Strings{"size", "path"}));
  call.terminal.note(fmt::format("{}, {}", count_of(files.size(), "file"), format_size(total)));
}

class Submit {
 public:
  explicit Submit(const Call& call) : call_(call), session_(call), mode_(call.get(kDryRun)) {}

  void run() {
    const bool waits = is_to_wait();
    check_waiting_flags(waits);
    const auto format = job_format(call_, waits ? "yaml(jobId,state,startTime,endTime)" : "yaml(jobId,state)");
    Waiter waiter(call_, session_, format);
    prepare(checked_spec(call_, &session_.backend(), notices_));
    if (!mode_.empty()) {
      dry_run();
      return;
    }
    Submission submission;
    try {
      submission = send();
    } catch (const Error& error) {
      throw waiter.leave(error, job_.spec.name, job_.identity);
    }
    announce(submission, waits);
    if (waits) {
      waiter.wait(submission.status, call_.is_on(kStreamLogs));
    } else {
      session_.print(submission.status, format);
    }
  }

 private:
  // The command line's --async or --no-wait beats a target that waits.
  [[nodiscard]] bool is_to_wait() const {
    const auto any = [&](const auto& says) { return std::ranges::any_of(call_.uses, says); };
    if (any([](const Use& use) { return use.is(kAsync) ? use.is_on() : use.is(kWait) && !use.is_on(); })) {
      return any([&](const Use& use) { return (use.is(kWait) || use.is(kStreamLogs)) && call_.is_on(*use.setting); });
    }
    return call_.is_on(kWait) || call_.is_on(kStreamLogs);
  }

  void check_waiting_flags(bool waits) const {
    for (const auto& use : call_.uses) {
      if (waits && use.is(kAsync) && use.is_on())
        throw usage_error("--async returns at once, and cannot go with --wait or --stream-logs");
      if (!waits && mode_.empty() && find_flag(use.setting->name)->group == Group::waiting && use.text() != "false") {
        throw usage_error(fmt::format("--{} has no effect without --wait or --stream-logs", use.setting->name),
                          use.is(kTimeout) ? "to limit the job itself, give --max-run-time" : "");
      }
    }
  }

  void prepare(JobSpec spec) {
    if (mode_ == "server" && !session_.supports(Feature::server_dry_run)) {
      throw usage_error(fmt::format("backend {} has no --dry-run=server", call_.backend), "use --dry-run");
    }
    if (!session_.foreign_flags().empty())
      notices_.ignored(fmt::format("backend {} ignores {}", call_.backend, join(session_.foreign_flags(), ", ")));
    if (!spec.region.empty() && session_.supports(Feature::region)) session_.settings().put(kRegion, spec.region);
    PrepareOptions preparation{.needs_secret_values = mode_.empty() || call_.is_on(kShowSecrets)};
    for (const auto& [from, to] : call_.target.accelerators) preparation.chosen_gpus.push_back(to);
    planned_ =
        plan_job(session_.library(), std::move(spec), {preparation, mode_ != "client", call_.is_on(kStrict)}, notices_);
  }

  void dry_run() {
    const PlanStyle style{wants_json(call_), call_.is_on(kShowSecrets)};
    if (style.show_secrets) fill_in_available_secrets(plan_, session_.context());
    if (mode_ == "server") session_.service().validate(plan_);
    call_.terminal.print(plan_.print(plan_, style));
    if (!style.show_secrets && redacted(plan_.body) != plan_.body) call_.terminal.warn(kMasked);
    for (const auto& secret : style.show_secrets ? Strings() : plan_.secret_names) {
      call_.terminal.note(fmt::format("left out: {} (--show-secrets prints it)", secret));
    }
    for (const auto& step : plan_.submit_only_steps) call_.terminal.note("a submit would also " + step);
    if (mode_ == "server") call_.terminal.note("the service accepts the job");
  }

  Submission send() {
    // Vertex makes a new job each time, and its display names may repeat. Ours cannot.
    const bool renames = call_.dialect == Dialect::vertex && !call_.find(kIfExists);
    const auto rule = call_.get(kIfExists, "attach");
    return submit_job(session_.library(), planned_,
                      {rule == "retry"     ? IfExists::retry
                       : rule == "replace" ? IfExists::replace
                                           : IfExists::attach,
                       renames});
  }

  void announce(const Submission& submission, bool waits) const {
    const auto& job = submission.status;
    if (call_.dialect == Dialect::local_train) return;
    call_.terminal.note(submission.created ? fmt::format("submitted job {} to backend {}", job.name, call_.backend)
                                           : fmt::format("job {} was submitted before; attached to it", job.name));
    if (job.link.starts_with("https://")) call_.terminal.note("its page: " + job.link);
    if (!waits)
      call_.terminal.note(fmt::format("follow it with `{} --follow`", session_.command_for("logs", job.name)));
  }

  const Call& call_;
  Session session_;
  std::string mode_;
  Notices notices_;
  PlannedJob planned_;
  Job& job_ = planned_.job;
  Plan& plan_ = planned_.plan;
};

void run_submit(Call& call) {
  if (call.dialect == Dialect::local_train) adapt_local_train(call);
  const auto mode = call.get(kDryRun);
  if (mode == "client" && !call.operands.empty() && contains(kDryRun.choices, call.operands[0])) {
    call.terminal.warn(
        fmt::format("'{0}' is taken as the job's name; the mode is written --dry-run={0}", call.operands[0]));
  }
  if (mode == "spec") {
    print_spec(call);
  } else if (mode == "files") {
    print_files(call);
  } else {
    Submit(call).run();
  }
}

}  // namespace

Command submit_command() {
  return {
      "submit",  "[NAME] [-- ARGS]", "Submit a training job", R"(
# Three processes on this machine
train submit first --backend local --nodes 3 --script task.py --stream-logs
# Two GPU pods, from local source
train submit ddp --backend kubernetes --image pytorch/pytorch --framework pytorch \
  --nodes 2 --gpu t4:1 --package-path trainer --module-name trainer.task --wait -- --epochs 5
# A gcloud command, and the manifest that it becomes
train submit od_01 --target aks --runtime-version 1.15 --scale-tier standard-1 \
  --packages dist/od-0.1.tar.gz --module-name od.main --job-dir gs://b/od --dry-run)", job_groups(), {"replica", "timestamps", "prefix"},
      run_submit};
}

}  // namespace train::cli
