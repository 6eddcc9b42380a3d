# shellcheck shell=bash disable=SC2034
# Homebrew's servers and Oracle's listen there.
options=(-DMARIADB_UNIX_ADDR=/tmp/mysql.sock)

# It would look for a plugin under the path of this build, which anybody might create on another machine.
edit libmariadb/ma_client_plugin.c.in 's/^  if (strpbrk(name, .*/  if (1)/; s/"invalid plugin name"/"it is not built in"/'
