#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/backend/logs.hpp"

namespace train {

// Each replica's latest preview, for a sink that holds lines back.
class HeldPreviews {
 public:
  void hold(const LogLine& line) {
    previews_[std::string(line.replica)] = {.time = line.time, .text = std::string(line.text), .attempt = line.attempt};
  }

  // Call it for each line that is written, which has the preview's text in it.
  void forget(const LogLine& line) {
    const auto found = previews_.find(line.replica);
    if (found != previews_.end()) previews_.erase(found);
  }

  void replay(LogSink& sink) const {
    for (const auto& [replica, line] : previews_) {
      sink.preview({.replica = replica, .time = line.time, .text = line.text, .attempt = line.attempt});
    }
  }

 private:
  struct Preview {
    std::optional<Time> time;
    std::string text;
    int attempt = 0;
  };

  std::map<std::string, Preview, std::less<>> previews_;
};

}  // namespace train
