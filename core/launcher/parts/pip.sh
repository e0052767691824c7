# shellcheck shell=sh
# Installs --requirements, and then each --package, into the environment that venv.sh has created.

# tl_pip ARGUMENT...
# The settings are variables so that they reach the pip of an isolated build too, and an old pip ignores the ones
# that it does not know.
tl_pip() {
  PIP_USER=$tl_pip_user \
    PIP_DISABLE_PIP_VERSION_CHECK=1 \
    PIP_NO_INPUT=1 \
    PIP_RETRIES=${PIP_RETRIES:-1} \
    PIP_FIND_LINKS=$tl_find_links \
    "$tl_python" -m pip install --quiet --no-cache-dir "$@"
}

# tl_install ARGUMENT...
# An isolated build downloads its own setuptools, which fails where there is no network. So try both kinds of build.
# Once only the other kind has worked, start with that, rather than wait for the network again.
tl_install() {
  tl_say "installing $*"
  if [ -n "$tl_offline" ]; then
    if tl_pip --no-build-isolation "$@"; then return; fi
    if tl_pip "$@"; then return; fi
  else
    # The first attempt's errors are shown only if the second fails too.
    if tl_pip "$@" >"$tl_work/pip.log" 2>&1; then return; fi
    if tl_pip --no-build-isolation "$@"; then
      tl_offline=yes
      return
    fi
    cat "$tl_work/pip.log" >&2
  fi
  tl_fail "pip could not install $*"
}

# tl_install_package PATH
tl_install_package() {
  # pip would skip a wheel whose version the image already has.
  case $1 in
    *.whl) tl_pip --ignore-installed --no-deps "$1" ;;
  esac
  tl_install "$1"
}

# The job's packages may depend on each other.
tl_find_links=${PIP_FIND_LINKS:-}
if [ -d .train/packages ]; then tl_find_links=".train/packages $tl_find_links"; fi

if [ -n "$tl_requirements" ]; then tl_install -r "$tl_requirements"; fi
tl_for_each tl_install_package "$tl_packages"

# For tools such as torchrun, whose first line names the image's own Python.
export PYTHONPATH="${PYTHONPATH:+$PYTHONPATH:}$tl_site_packages"
