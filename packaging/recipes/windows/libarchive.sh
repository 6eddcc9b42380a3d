# shellcheck shell=bash
# On Windows its rules call the static library archive_static.
edit libarchive/CMakeLists.txt 's/^IF(NOT WIN32 OR CYGWIN)/IF(TRUE)/'
