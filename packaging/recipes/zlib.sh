# shellcheck shell=bash
CFLAGS=-O2 ./configure --static --prefix="$HOLDFAST_SYSROOT"
make libz.a
make install
notice LICENSE
