# shellcheck shell=bash disable=SC2034,SC2154
options=("linux-$cpu" --openssldir=/etc/ssl)
