#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/backend/trial.hpp"
#include "core/search/sampler.hpp"

// What a search's notes hold, each as JSON; docs/search.md lists them. Searches outlive the train that started them,
// so version 1 only gains optional keys.
namespace train {

// The note kSearchNote.
struct SearchDefinition {
  // As a search has it before its first trial.
  JobStatus job;
  // With its defaults filled in.
  SearchSpec spec;
  // The results of the search that it resumes.
  std::vector<Observation> earlier;
};
std::string write_definition(const SearchDefinition& search);
// Throws for one that is damaged, or that a newer train wrote.
SearchDefinition read_definition(const std::string& text, const std::string& name);

// Once this note is there, no trial is started.
constexpr const char* kEndNote = "end";
struct SearchEnd {
  State state = State::succeeded;
  std::string reason;
  std::string advice;
  std::optional<Time> time;
};
std::string write_end(const SearchEnd& end);
std::optional<SearchEnd> read_end(const std::optional<std::string>& text);

// A trial that has ended.
std::string trial_note_key(int id);
std::string write_trial(const Trial& trial);
// Nothing for one that is damaged.
std::optional<Trial> read_trial(const std::string& text);

// The name of a trial's job, and the parts of such a name.
std::string trial_job_name(const std::string& search_name, int id);
struct TrialName {
  std::string search;
  int id = 0;
};
std::optional<TrialName> parse_trial_name(const std::string& job_name);

}  // namespace train
