#!/bin/sh
# Prepares one replica of a train job, and then becomes its program.
#
#   launcher.sh [--OPTION VALUE]... -- PROGRAM [ARGUMENT]...
#
# This file is the outline. For each job, script.cpp puts together one script from it:
#   - A line ". parts/NAME.sh" becomes the text of that part, or is left out if the job does not need the part.
#   - A line that ends in "# with NAME" is kept only if the job needs that part. A few parts have no file.
#   - "$(cat parts/FILE)" becomes the quoted text of that Python or awk program.
# The build removes blank lines, and comments that have a line to themselves. Write no other comments.
#
# Rules for every part:
#   - It runs under dash, bash and busybox, as any user.
#   - Its variables and functions start with tl_, so that they do not collide with the job's. They start out unset.
#   - It never has two dollar signs in a row, because some services turn those into one. The process ID is ${$}.

. parts/start_line.sh
. parts/messages.sh
. parts/lists.sh
. parts/options.sh
. parts/tf_config.sh
. parts/download.sh
. parts/copy.sh
. parts/venv.sh
. parts/conda.sh
. parts/setup.sh
. parts/uv_project.sh
. parts/dependencies.sh
. parts/project.sh
. parts/own_environment.sh
. parts/shared_environment.sh
. parts/project_layer.sh
. parts/tools.sh
. parts/transfer.sh
. parts/grant.sh
. parts/download_folder.sh
. parts/copy_in.sh
. parts/collect.sh
. parts/helpers.sh
. parts/relay.sh
. parts/store.sh
. parts/upload.sh
. parts/mask.sh
. parts/keep_log.sh
. parts/send_log.sh
. parts/save.sh
. parts/report.sh
. parts/restart.sh
. parts/deadline.sh
. parts/supervise.sh

tl_run() {
  # Tell the replica who it is.
  . parts/read_tf_config.sh
  . parts/role.sh
  . parts/first_host.sh
  . parts/framework_variables.sh

  . parts/python.sh
  . parts/reuse.sh

  # Bring its files.
  tl_set_last_run_aside # with save
  . parts/work_directory.sh
  . parts/unpack.sh
  . parts/fetch.sh
  . parts/move_paths.sh
  tl_copy_all_in # with copy_in

  # Install what it needs.
  . parts/pip.sh
  tl_key=$(tl_describe_inputs) # with shared_environment
  tl_create_conda "$tl_work/conda" && tl_activate_conda "$tl_work/conda" # with own_conda
  tl_build_layer conda tl_fill_conda_layer && tl_activate_conda "$tl_layer/conda" # with shared_conda
  if [ -n "$tl_runs_python" ]; then tl_require_python; fi # with python
  tl_require_python # with needs_python
  tl_install_alone # with unshared
  tl_install_shared || tl_install_alone # with shared_environment

  . parts/import_folder.sh
  # For tools such as torchrun, whose first line names the image's own Python.
  if [ -n "$tl_import_path" ]; then export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$tl_import_path"; fi # with venv
  cd "./$tl_start_folder" || exit 125 # with start_folder
  tl_create_save_dirs # with save
  . parts/interpreter.sh
  . parts/create_folders.sh
  tl_offer_for_reuse # with reuse
  tl_collect "$@" # with collect

  # python.sh has removed a leading "python3" from the arguments. The Python that was chosen takes its place.
  exec ${tl_runs_python:+"$tl_python"} "$@"
}

# Process 1 has no default signal handlers, so a Python program would ignore SIGTERM there.
if [ "${$}" = 1 ]; then tl_supervise "$@"; fi # with unrelayed
if [ -n "$tl_report" ]; then tl_supervise "$@"; fi # with report
# A container ends with its first process, so that must stay until the output has been passed on.
tl_supervise "$@" # with relay
tl_run "$@"
