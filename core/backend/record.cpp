#include "core/backend/record.hpp"

#include "core/base/error.hpp"
#include "core/base/unicode.hpp"
#include "core/document/ini.hpp"
#include "core/os/environment.hpp"
#include "core/os/paths.hpp"

namespace train {
namespace {

std::string email_in_git_config(const Path& file) {
  try {
    const auto email = lookup(read_ini_section(file, "user"), "email");
    // git takes quotes around a value, and a comment after it.
    return trim(replace_all(cut(email, " #").first, "\"", ""));
  } catch (const Error&) {
    // git's syntax is wider than INI's.
    return "";
  }
}

// A repository's own address is passed over: it would make `list --mine` depend on the current folder.
std::string own_git_email() {
  auto email = email_in_git_config(Path(home_folder()) / ".gitconfig");
  if (!email.empty()) return email;
  return email_in_git_config(Path(xdg_folder("XDG_CONFIG_HOME", ".config")) / "git/config");
}

}  // namespace

std::string current_submitter() {
  constexpr std::size_t kMaxLength = 100;
  auto submitter = trim(environment_or("TRAIN_SUBMITTER"));
  if (submitter.empty()) submitter = own_git_email();
  if (submitter.empty()) submitter = login_name();
  return first_characters(printable(submitter), kMaxLength);
}

const Value& recorded_spec(const Value& record) { return record["spec"]; }

const std::string& recorded_submitter(const Value& record) { return record["submitter"].text(); }

const Value& recorded_git(const Value& record) { return record["git"]; }

const std::string& recorded_job_dir(const Value& record) { return record["jobDir"].text(); }

Value record_of_submitter(const std::string& submitter) {
  if (submitter.empty()) return {};
  return Map{{"version", kJobRecordVersion}, {"submitter", submitter}};
}

}  // namespace train
