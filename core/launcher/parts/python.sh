# shellcheck shell=sh
# Chooses the Python to use. If the program is that Python, sets tl_runs_python and removes it from the arguments,
# because the choice may change again (see venv.sh).

tl_has_python() { command -v "$tl_python" >/dev/null; }
tl_require_python() {
  tl_has_python || tl_fail "cannot find Python: there is no $tl_python here; choose another --image or --python"
}

if [ "$1" = "$tl_python" ] || { [ "$1" = python ] && ! command -v python >/dev/null; }; then
  tl_runs_python=yes
  shift
fi

# Some machines have only "python", and some only "python3".
if [ "$tl_python" = python3 ] && ! tl_has_python && command -v python >/dev/null; then tl_python=python; fi
if [ "$tl_python" = python ] && ! tl_has_python && command -v python3 >/dev/null; then
  tl_say "there is no Python 2 here, so python3 runs the job"
  tl_python=python3
fi
