# shellcheck shell=bash
cmake_install -DENABLE_{ZLIB,BZip2,LZMA,LZ4,LZO,ZSTD,LIBB2,OPENSSL,LIBXML2,EXPAT,PCREPOSIX,LIBGCC,CNG}=OFF \
  -DENABLE_{ACL,XATTR,ICONV,TAR,CPIO,CAT,TEST,WERROR}=OFF
# It builds a shared library whatever it is told.
rm "$HOLDFAST_SYSROOT"/lib/libarchive.so*
notice COPYING
