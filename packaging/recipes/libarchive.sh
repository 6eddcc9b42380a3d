# shellcheck shell=bash
cmake_configure -DENABLE_{ZLIB,BZip2,LZMA,LZ4,LZO,ZSTD,LIBB2,OPENSSL,LIBXML2,EXPAT,CNG}=OFF \
  -DENABLE_{ACL,XATTR,ICONV,TAR,CPIO,CAT,TEST,WERROR}=OFF -DPOSIX_REGEX_LIB=NONE
# Its own rules would build a shared library too.
cmake --build _build --target archive_static
install -Dm644 -t "$HOLDFAST_SYSROOT/lib" _build/libarchive/libarchive.a
install -Dm644 -t "$HOLDFAST_SYSROOT/include" libarchive/archive{,_entry}.h
notice COPYING
