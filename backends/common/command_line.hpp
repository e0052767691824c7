#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/backend/job.hpp"

// For services that run the same command line on every node, and choose the mount points at run time.
namespace train {

// Gives every role the largest role's size, with a note. Throws for roles that differ in what they run.
JobSpec with_one_machine_size(JobSpec spec, std::string_view backend, Notices& notices);

// Writes shell text in which the job's mount paths are replaced by the service's expressions for them.
class CommandLineBuilder {
 public:
  // Quotes text for the service's shell.
  using Quote = std::string (*)(std::string_view text);

  // `mount_expressions` has, for each mount's path, the shell text that gives its location at run time.
  CommandLineBuilder(Quote quote, StringMap mount_expressions)
      : quote_(quote), mount_expressions_(std::move(mount_expressions)) {}

  // One quoted word, with each mount's path in it replaced by its expression.
  [[nodiscard]] std::string word(const std::string& text) const;
  [[nodiscard]] std::string words(const Strings& texts) const;
  // Whether the service can be given this value of a variable as it is. It may expand a $, and it rewrites no paths.
  [[nodiscard]] bool is_plain(const std::string& value) const;
  // The launcher's options for `job`, whose spec is now `spec`. The backend adds the rank, the addresses and the code's
  // location. `mounts` must hold the remote packages: see mount_packages.
  [[nodiscard]] std::string options(const Job& job, const JobSpec& spec, const std::vector<Mount>& mounts) const;
  // Tells the user where each mount will be.
  void report_mounts(const std::vector<Mount>& mounts, Notices& notices) const;

 private:
  Quote quote_;
  StringMap mount_expressions_;
};

// Adds mounts for the job's remote packages. Throws for one that is not of the `mountable` kinds.
void mount_packages(std::vector<Mount>& mounts, const Job& job, const std::vector<Uri::Kind>& mountable);

}  // namespace train
