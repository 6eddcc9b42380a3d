# shellcheck shell=bash disable=SC2034,SC2016
options=(mingw64)

# The SQL clients have OpenSSL load openssl.cnf from this folder, so only an administrator may be able to create it.
# Configure would take a Windows path in --openssldir for a relative one.
edit Configurations/unix-Makefile.tmpl '/OPENSSLDIR="/s|$(OPENSSLDIR)|C:/Program Files/Common Files/SSL|'
