# shellcheck shell=bash
make -C lib libzstd.a CFLAGS=-O2 ZSTD_LEGACY_SUPPORT=0 ZSTD_LIB_DICTBUILDER=0 ZSTD_LIB_DEPRECATED=0
install -Dm644 -t "$HOLDFAST_SYSROOT/lib" lib/libzstd.a
install -Dm644 -t "$HOLDFAST_SYSROOT/include" lib/zstd{,_errors}.h
notice LICENSE
