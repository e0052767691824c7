#pragma once

#include <string>

#include "backends/common/native/import.hpp"
#include "backends/common/native/script.hpp"

namespace train::azure_ml {

// The inputs and outputs of a command job. Each one that is data gets the variable that the service gives it, such as
// AZURE_ML_INPUT_x.
class DataReader {
 public:
  // Paths in the file are relative to `folder`.
  DataReader(std::string folder, JobImport& import) : folder_(std::move(folder)), import_(import) {}

  // The job's code must be known by now.
  void read(const Fields& job);

  // Shell text with each ${{...}} filled in. Throws for one that the job does not define.
  [[nodiscard]] std::string fill_in_command(const Field& command) const;
  // The same for a variable's value, as one word for the shell.
  [[nodiscard]] std::string fill_in_value(const Field& value) const;
  [[nodiscard]] const Prelude& prelude() const { return prelude_; }

 private:
  // What an expression stands for.
  struct Meaning {
    std::string text;
    bool is_variable = false;
  };
  struct Data;

  void read_input(const Field& input);
  void read_output(const Field& output);
  Data read_data(const Field& field, bool is_input);
  [[nodiscard]] bool is_in_workspace(const Data& data) const;
  void leave_to_service(const Data& data);
  void attach_input(const Data& data);
  void send_local_input(const Data& data, const std::string& path);
  [[nodiscard]] const Meaning& meaning_of(const Field& field, const std::string& expression) const;

  std::string folder_;
  JobImport& import_;
  Prelude prelude_;
  std::map<std::string, Meaning> meanings_{{"name", {.text = "TRAIN_JOB_NAME", .is_variable = true}}};
};

}  // namespace train::azure_ml
