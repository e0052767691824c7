# shellcheck shell=sh
# Gives the job a place of its own to install into, and puts it first in PATH. It also sees the packages of the
# image's Python, so pip reuses those, and can neither change nor remove them.
# Sets tl_site_packages to where packages go, and tl_pip_user to whether pip needs --user to put them there.

tl_create_venv() {
  tl_venv=$tl_work/python
  if "$tl_python" -m venv --without-pip --system-site-packages "$tl_venv" 2>/dev/null; then
    tl_site_packages=$("$tl_venv/bin/python" -c "$(cat parts/site_packages.py)")
    "$tl_python" -c "$(cat parts/parent_packages.py)" >"$tl_site_packages/train-parent.pth"
    tl_python=$tl_venv/bin/python
    tl_pip_user=false
  else
    # Python 2 has no venv module, so use a private user directory instead.
    export PYTHONUSERBASE="$tl_venv"
    tl_site_packages=$("$tl_python" -m site --user-site)
    tl_pip_user=true
  fi
  export PATH="$tl_venv/bin:$PATH"
}

# A job that has only --setup may run in an image with no Python.
if tl_has_python; then tl_create_venv; fi
