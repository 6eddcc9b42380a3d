# shellcheck shell=bash disable=SC2034
options=(--host="$HOLDFAST_TRIPLE" --sysconfdir=/etc/postgresql-common)
