# shellcheck shell=bash disable=SC2034,SC2154,SC2016
# libpq reads pg_service.conf from this folder, so only an administrator may be able to create it.
# The last option names what the static OpenSSL needs, without which configure would not find it.
options=(--host="$cpu-w64-mingw32" '--sysconfdir=C:/Program Files/postgresql/etc' LIBS='-lws2_32 -lcrypt32')

# zig's linker does not know these flags.
edit src/template/win32 '/^LDFLAGS=/d'
# configure learns that zig names objects .obj, but the Makefiles have rules only for .o.
edit src/Makefile.global.in 's/@LIBOBJS@/$(patsubst %.obj,%.o,@LIBOBJS@)/'
# The resource is a version for the DLL. The rules for Windows make libpq.a the DLL's import library.
edit src/interfaces/libpq/Makefile '/$(WIN32RES)/d; /Makefile.shlib$/a libpq.a: $(OBJS) ; $(AR) crs $@ $^'
edit src/Makefile.shlib '/^$(stlib): $(shlib)/,+1d'
# Only the server calls this function. But where it is missing, as under Wine, libpq would refuse to read any file.
edit src/port/win32ntdll.c '/{"NtFlushBuffersFileEx"/d'
# Its stand-ins for a few pthread functions must not replace those of mingw-w64.
for function in self {set,get}specific mutex_{init,lock,unlock}; do
  echo "#define pthread_$function pq_pthread_$function"
done | cat - src/port/pthread-win32.h >renamed.h
mv renamed.h src/port/pthread-win32.h

finish() { echo 'Libs.private: -lshell32 -lws2_32 -lsecur32 -lcrypt32' >>"$HOLDFAST_SYSROOT/lib/pkgconfig/libpq.pc"; }
