# shellcheck shell=bash
# Checks of the C++ for Windows and macOS, against the system headers that zig brings. They link nothing, so they
# need none of the libraries that scripts/package builds.

declare -A checked_triple_of=([windows]=x86_64-windows-gnu [macos]=aarch64-macos)
library_includes=build/lint/libraries

# Prints the systems whose compiler should see a source. Of the portable ones, only those that use <filesystem> are
# taken, since a path is the one standard type that differs on Windows, and all of them would take minutes.
other_systems_of() {
  case $1 in
    src/os/linux/*) ;;
    src/os/windows/* | tests/windows/*) echo windows ;;
    src/os/posix/* | src/os/macos/*) echo macos ;;
    src/os/*) echo windows macos ;;
    src/*) ! grep -q '<filesystem>' "$1" || echo windows ;;
  esac
}

# Prints the system whose headers a source cannot do without, unless that is Linux.
own_system_of() {
  case $1 in
    src/os/windows/text/*) ;;
    src/os/windows/* | tests/windows/*) echo windows ;;
    src/os/macos/darwin/*) echo macos ;;
  esac
}

# The libraries' headers, without Linux's own beside them.
link_library_headers() {
  mkdir -p "$library_includes"
  ln -sft "$library_includes" /usr/include/{fmt,nlohmann,archive.h,archive_entry.h,zlib.h,zconf.h} \
    /usr/include/postgresql/{libpq-fe,postgres_ext,pg_config_ext}.h
}

# Prints the flags that src/CMakeLists.txt gives, on one line.
project_flags() {
  echo -std=c++20 -Isrc -isystem "$library_includes" -DNOMINMAX -DWIN32_LEAN_AND_MEAN -Werror \
    "$(sed -n '/^add_compile_options(-Wall/,/)$/p' src/CMakeLists.txt | grep -oE -- '-W[a-z-]+' | xargs)"
}

# system_flags SYSTEM: prints what clang-tidy needs to see the headers as zig does. It keeps its own built-in ones,
# which have to come before macOS's.
system_flags() {
  echo "--target=${checked_triple_of[$1]/-macos/-apple-macos13}" -nostdlibinc "$(
    zig c++ -target "${checked_triple_of[$1]}" -E -x c++ /dev/null '-###' 2>&1 |
      grep -oE '"-(D|isystem)" "[^"]+"' | grep -v '/zig/include"' |
      sed '/-macos-/s/-isystem/-idirafter/' | xargs
  )"
}

# compile_for SYSTEM FILE...: a folder's sources are one unit, as in the build.
compile_for() {
  local system=$1 file unit flags
  shift
  rm -rf "build/lint/$system"
  mkdir -p "build/lint/$system"
  for file; do
    unit=${file%/*}
    echo "#include \"$PWD/$file\"" >>"build/lint/$system/${unit//\//-}.cpp"
  done
  read -ra flags < <(project_flags)
  printf '%s\0' "build/lint/$system"/*.cpp | xargs --null --max-procs="$(nproc)" -I {} \
    zig c++ -target "${checked_triple_of[$system]}" -O0 -g0 -fno-sanitize=undefined "${flags[@]}" -c {} -o {}.o
}
