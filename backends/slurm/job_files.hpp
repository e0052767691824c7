#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/base/time.hpp"
#include "core/document/value.hpp"

// A job is the folder jobs/NAME in --slurm-dir, which says all about it long after Slurm has forgotten it.
// A TIME is in seconds since 1970.
//   job.json                   what was submitted, on one line
//   instance                   tells this job from an earlier or later one of its name
//   id                         Slurm's ID for it. It is created exclusively, and never changed
//   cluster                    the name of the cluster that it was submitted to
//   cancelled                  TIME REASON, once it has been told to stop. With a reason, it counts as failed
//   ended                      TIME succeeded|failed|stopped, from the batch script. A stopped job may be requeued
//   slurm-state                TIME STATE, from whoever saw that Slurm had ended a job with no such result
//   failures                   a line for each attempt that has failed
//   attempts/N/REPLICA.start   TIME NODE
//   attempts/N/REPLICA.exit    TIME CODE, and "stopped" if it had been sent SIGTERM
//   attempts/N/REPLICA.log     its output
//   attempts/N/REPLICA.done    it has succeeded, and the job's success waits for it
//   secrets.sh, secrets.json   the values of --secret, for the replicas and for masking their logs
//   slurm.out                  what Slurm and the batch script have printed
namespace train::slurm {

constexpr int kJobFileVersion = 1;

// A file's TIME, and what follows it.
struct TimedText {
  Time time;
  std::string text;
};

struct Attempt {
  // By replica.
  std::map<std::string, TimedText> starts;
  std::map<std::string, TimedText> exits;
};

struct JobFiles {
  Value job;
  std::string id;
  std::string cluster;
  std::optional<TimedText> cancelled;
  std::optional<TimedText> ended;
  std::optional<TimedText> slurm_state;
  // By number.
  std::map<int, Attempt> attempts;
  // The errors in slurm.out.
  Strings messages;

  // Whether they tell how the job has ended, so that Slurm need not be asked.
  [[nodiscard]] bool are_final() const;
};

// A script that prints the files of the job in the folder `only`, or of all jobs if that is empty.
std::string reading_script(const std::string& jobs_folder, const std::string& only);
// By the name of each job's folder.
std::map<std::string, JobFiles> parse_job_files(const std::string& output);

// Nothing if `text` is no such number.
std::optional<Time> parse_epoch(const std::string& text);

}  // namespace train::slurm
