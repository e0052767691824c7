# shellcheck shell=sh
# Runs the commands of --setup, and stops at the first that fails.

/bin/sh -ec "$tl_setup" || tl_fail "--setup exited with code $?"
