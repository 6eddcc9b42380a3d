# shellcheck shell=bash
# zig has few of CommonCrypto's headers, and tar archives need none of them.
edit libarchive/archive_cryptor_private.h '/define ARCHIVE_CRYPTOR_USE_Apple_CommonCrypto/d'
edit libarchive/archive_hmac_private.h '/define ARCHIVE_HMAC_USE_Apple_CommonCrypto/d'
