#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "backends/ffdl/settings.hpp"
#include "core/document/value.hpp"
#include "core/http/client.hpp"

namespace train::ffdl {

// FfDL's REST API, which calls a job a "model".
// https://github.com/IBM/FfDL/blob/548726a/restapi/api_v1/swagger/swagger.yml
class Client {
 public:
  // `http` must outlive this.
  Client(const Server& server, HttpClient& http);

  // Returns the new model's ID. Every call that arrives creates another, so it is not retried.
  std::string create_model(const std::string& manifest, const std::string& zip);
  // All of the user's, newest first. They hold storage keys, so they must never be shown.
  List list_models();
  // The zip that the model was created with. Empty if FfDL has lost it.
  std::string read_definition(const std::string& id);
  // A model that is already gone is no error.
  void delete_model(const std::string& id);
  // One page of a model's log, whose lines are numbered from 1. Nothing if the log is not found.
  // Asked by number, FfDL gives at most kLinesByNumber lines, whatever the page size.
  std::optional<List> read_log_lines(const std::string& id, std::int64_t first_line);
  // A much longer page of the lines whose time, in milliseconds since 1970, is after `time`, less the first `skip`.
  List read_log_lines_after(const std::string& id, std::int64_t time, std::int64_t skip);

  static constexpr std::size_t kLinesByNumber = 10;

 private:
  [[nodiscard]] std::string url_of(const std::string& path, StringMap query = {}) const;
  std::optional<List> read_log_page(const std::string& id, StringMap query);
  Response send(Request request);

  HttpClient& http_;
  std::string base_url_;
  StringMap login_headers_;
};

}  // namespace train::ffdl
