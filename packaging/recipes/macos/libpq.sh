# shellcheck shell=bash disable=SC2034,SC2154
# The default socket folder stays /tmp, where Homebrew's server and Postgres.app listen.
options=(--host="$cpu-apple-darwin" --sysconfdir=/etc/postgresql-common)
