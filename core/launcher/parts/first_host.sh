# shellcheck shell=sh
# Sets tl_first_host to the host of rank 0, without its port. The other ranks connect to it.

tl_first_address=${tl_hosts%%,*}
# shellcheck disable=SC2034 # the lines that script.cpp adds to framework_variables.sh use it
tl_first_host=${tl_first_address%:*}
