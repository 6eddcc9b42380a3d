# shellcheck shell=bash
# Clang defines TARGET_OS_MAC, which zlib takes to mean Mac OS 9.
edit zutil.h 's/ || defined(TARGET_OS_MAC)//'
