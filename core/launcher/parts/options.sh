# shellcheck shell=sh
# Reads the options into variables, and leaves the program and its arguments in "$@".
# An option with no default here is empty unless it is given.

tl_roles=chief:1
tl_rank=0
tl_port=29500
tl_chief_type=chief # with tf_config
tl_python=python3 # with python
tl_environments='' # with pip
tl_turn=0 # with reuse

while [ "$1" != -- ]; do
  case $1 in
    # The job's roles in rank order, as in chief:1,worker:2.
    --roles) tl_roles=$2 ;;
    # This replica's rank. It may be an expression such as 2*4, and repeats add up.
    --rank) tl_rank=$((tl_rank + $2)) ;;
    # HOST:PORT,... in rank order. Only TF_CONFIG needs more than the first.
    --hosts) tl_hosts=$2 ;;
    # The rendezvous port on the first host.
    --port) tl_port=$2 ;;
    # "tf-config": take the rank and the hosts from the TF_CONFIG that the service has set.
    --place) tl_place=$2 ;; # with read_tf_config

    # The job's framework. There is nothing to choose: the script holds the variables of that framework alone.
    --framework) ;; # with named_framework
    # What TF_CONFIG calls the chief.
    --tf-chief) tl_chief_type=$2 ;;
    # A framework variable to leave as it is, because the user or the service has set it. Repeats.
    --keep) tl_keep="$tl_keep $2 " ;;

    # A directory for this replica. The default is a temporary one.
    --work) tl_work=$2 ;;
    # The source of the code archive (see copy.sh), and its SHA-256.
    --code) tl_code=$2 ;; # with unpack
    --digest) tl_digest=$2 ;; # with unpack
    # A remote package: first its source, then its path in the working directory. The pair repeats.
    --from) tl_fetches=$tl_fetches$2$tl_newline ;; # with fetch
    --fetch) tl_fetches=$tl_fetches$2$tl_newline ;; # with fetch
    # A text file in which to replace paths, and one replacement as OLD=NEW. Both repeat.
    --text) tl_text_files=$tl_text_files$2$tl_newline ;; # with move_paths
    --move) tl_moves=$tl_moves$2$tl_newline ;; # with move_paths

    # The Python that runs the program and installs its packages.
    --python) tl_python=$2 ;;
    # Shell commands to run before anything is installed.
    --setup) tl_setup=$2 ;; # with setup
    # What is installed, in this order; see Dependencies in core/code/bundle.hpp. --requirements names a file, and
    # --require is one line of such a file. Those two and --package repeat.
    --conda-file) tl_conda_file=$2 ;; # with conda
    --uv-project) tl_uv_project=$2 ;; # with uv_project
    --uv-locked-project) tl_uv_project=$2 tl_uv_locked=yes ;; # with uv_project
    --without-uv) tl_without_uv=$2 ;; # with uv_project
    --subfolder) tl_subfolder=$2 ;; # with subfolder
    --requirements-there) tl_requirements_there=$2 ;; # with subfolder
    --requirements) tl_requirements=$tl_requirements$2$tl_newline ;; # with dependencies
    --require) tl_extra_requirements=$tl_extra_requirements$2$tl_newline ;; # with dependencies
    --package) tl_packages=$tl_packages$2$tl_newline ;; # with dependencies
    # The user's own project, and its version if that comes from git.
    --project) tl_project=$2 ;; # with project
    --optional-project) tl_project=$2 tl_project_is_optional=yes ;; # with project
    --project-version) tl_project_version=$2 ;; # with project

    # A directory that outlives the job, for the environments that jobs share.
    --environments) tl_environments=$2 ;; # with shared_environment
    # What those depend on: a file, which repeats, and the code's digest if a dependency is one of its folders.
    --input) tl_inputs=$tl_inputs$2$tl_newline ;; # with shared_environment
    --input-digest) tl_input_digest=$2 ;; # with shared_environment

    # A folder of the code to put on Python's path, and the one in which the program starts.
    --import-folder) tl_import_folder=$2 ;; # with import_folder
    --start-in) tl_start_folder=$2 ;; # with start_folder
    # A folder to create before the program starts. Repeats.
    --create) tl_new_folders=$tl_new_folders$2$tl_newline ;; # with create_folders

    # A folder in which the program writes event files. Repeats.
    --metrics-dir) tl_metrics_dirs=$tl_metrics_dirs$2$tl_newline ;; # with collect

    # The file through which the processes of a node share one preparation, and this process's number on its node.
    --reuse) tl_reuse=$2 ;; # with reuse
    --turn) tl_turn=$2 ;; # with reuse
    # The words to print, before the exit code, when the program fails.
    --report) tl_report=$2 ;; # with report
    # How many times to start the program again after it fails.
    --restarts) tl_max_restarts=$2 ;; # with restart
    # The file to which the exit code goes if it is that of a signal. The launcher then exits with 1.
    --signal-file) tl_signal_file=$2 ;; # with restart

    # The job dir. This and --copy-from are locations: a path, or "file:" and the path of a grant (see grant.sh).
    --results) tl_results=$2 ;; # with store
    # The job's name, and a file with what tells it from others of that name. They are in the path of its kept logs.
    --keep-logs) tl_job=$2 ;; # with keep_log
    --instance-file) tl_instance_file=$2 ;; # with keep_log
    # A variable whose value is left out of the kept log. Repeats.
    --mask) tl_masked_variables="$tl_masked_variables $2" ;; # with mask
    # A folder to copy to the job dir, and its path there. The pair repeats.
    --save-dir | --save-as) tl_save_dirs=$tl_save_dirs$2$tl_newline ;; # with save
    # Data to copy before the program starts, and the folder that gets it. The pair repeats.
    --copy-from | --copy-to) tl_copies=$tl_copies$2$tl_newline ;; # with copy_in

    *) tl_fail "the launcher has no option '$1'" ;;
  esac
  shift 2
done
shift
