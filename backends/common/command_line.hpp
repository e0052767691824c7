#pragma once

#include "core/backend/job.hpp"

// For services that run one line of text on every node, and choose at run time where mounts lie.
namespace train {

// Gives every role the largest role's size, and says so. Throws for roles that differ in what they run.
JobSpec with_one_shape(JobSpec spec, std::string_view backend, Notices& notices);

class CommandLineBuilder {
 public:
  // Quotes text for the service's shell.
  using Quote = std::string (*)(std::string_view text);

  // `places` has, for each mount's path, the service's own expression for it.
  CommandLineBuilder(Quote quote, StringMap places) : quote_(quote), places_(std::move(places)) {}

  // A word, with each mount's path in it replaced by its expression.
  [[nodiscard]] std::string word(const std::string& text) const;
  [[nodiscard]] std::string words(const Strings& texts) const;
  // Whether a variable's value can be left to the service, which may expand a $ and knows no mounts.
  [[nodiscard]] bool is_plain(const std::string& value) const;
  // The launcher's options for `job`, whose spec is now `spec`. They lack the rank, the addresses and the code's place.
  // `mounts` must hold the remote packages.
  [[nodiscard]] std::string options(const Job& job, const JobSpec& spec, const std::vector<Mount>& mounts) const;
  void report_mounts(const std::vector<Mount>& mounts, Notices& notices) const;

 private:
  Quote quote_;
  StringMap places_;
};

// Adds mounts for the job's remote packages. Throws for one that is not of the `mountable` kinds.
void mount_packages(std::vector<Mount>& mounts, const Job& job, const std::vector<Uri::Kind>& mountable);

}  // namespace train
