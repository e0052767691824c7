# shellcheck shell=sh disable=SC1090,SC1091
# Defines `module` for a batch script on its own cluster. It is a function that the user's login shell has exported, and
# neither ssh nor dash passes that on. Lmod and Environment Modules both have these files.
if ! command -v module >/dev/null; then
  tn_options=$-
  set +eu
  if [ -r "$MODULESHOME/init/sh" ]; then
    . "$MODULESHOME/init/sh"
  else
    for tn_file in /etc/profile.d/*.sh; do [ ! -r "$tn_file" ] || . "$tn_file"; done >/dev/null
  fi
  case $tn_options in *e*) set -e ;; esac
  case $tn_options in *u*) set -u ;; esac
fi
