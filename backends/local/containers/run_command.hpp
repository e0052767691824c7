#pragma once

#include <string>

#include "backends/local/containers/binds.hpp"
#include "backends/local/containers/engine.hpp"

namespace train::local {

// One replica's container.
struct Container {
  std::string instance;
  std::string replica;
  std::string image;
  // UID:GID
  std::string user;
  Binds binds;
  StringMap variables;
  // Empty for the image's own.
  std::string start_folder;
  std::string entrypoint;
  bool has_gpus = false;
};

// Whether a variable would change what the engine's own command does, if that had it.
bool affects_engine(const std::string& name);

// The words that run it, up to its entrypoint's arguments. They hold only the values of variables that
// `affects_engine`. The engine takes the others from its own environment, where other users cannot see them.
Strings run_command(const ContainerEngine& engine, const Container& container);

}  // namespace train::local
