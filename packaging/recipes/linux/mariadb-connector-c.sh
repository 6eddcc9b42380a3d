# shellcheck shell=bash disable=SC2034
options=(-DMARIADB_UNIX_ADDR=/run/mysqld/mysqld.sock)
