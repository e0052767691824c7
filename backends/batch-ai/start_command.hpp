#pragma once

#include <string>
#include <string_view>

#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

// Batch AI's toolkits run a Python file. Ours is start.py, which finds the process's rank and becomes the launcher.
namespace train::batch_ai {

// The ID of the job's input directory that holds start.py and the launcher.
constexpr const char* kScriptsInputId = "SCRIPT";

// Has a submit upload start.py and the launcher to a folder below `home`, and returns that folder.
// With `creates_store`, it first creates the container or share if that is missing.
Uri upload_scripts(Plan& plan, const Job& job, const Uri& home, bool creates_store);

// One word of start.py's arguments. The service does not document its quoting, so words are percent-encoded.
std::string encode_word(std::string_view text);

// What start.py is given, as encoded words.
struct StartCommand {
  std::string python;
  // Chiefs and workers, without the evaluators.
  int workers = 1;
  // NAME=VALUE words, then the launcher's options.
  std::string options;
  std::string program;
};

// The command line that installs the job's packages on a node, before any replica starts there.
std::string preparation_command(const StartCommand& command);

// Sets the one toolkit that starts the job's replicas, among a job's `properties`.
void add_toolkit(Value& properties, const StartCommand& command, const JobSpec& spec, bool has_pytorch_toolkit);

}  // namespace train::batch_ai
