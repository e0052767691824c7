# shellcheck shell=sh
# Chooses the Python to use. If the program is that Python, sets tl_runs_python and removes it from the arguments,
# because the choice may change again (see venv.sh).

tl_has_python() { command -v "$tl_python" >/dev/null; }
tl_require_python() { tl_has_python || tl_fail "cannot find Python: there is no $tl_python here"; }

if [ "$1" = "$tl_python" ]; then
  tl_runs_python=yes
  shift
fi

# Some images have only "python".
if [ "$tl_python" = python3 ] && ! tl_has_python; then tl_python=python; fi
