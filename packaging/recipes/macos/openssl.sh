# shellcheck shell=bash disable=SC2034,SC2154
# zig has no CommonRandom.h, so the seed comes from /dev/urandom.
options=("darwin64-${cpu/aarch64/arm64}" --openssldir=/etc/ssl -DOPENSSL_NO_APPLE_CRYPTO_RANDOM)
