#pragma once

#include "cli/output/terminal.hpp"
#include "core/backend/logs.hpp"

namespace train::cli {

class LogPrinter : public LogSink {
 public:
  struct Style {
    Stream stream = Stream::out;
    bool prefix = true;
    bool timestamps = false;
  };

  LogPrinter(Terminal& terminal, Style style);
  void write(const LogLine& line) override;
  void flush() override;

 private:
  Terminal& terminal_;
  Style style_;
  bool on_terminal_;
  std::string pending_;
};

}  // namespace train::cli
