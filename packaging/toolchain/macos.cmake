set(CMAKE_SYSTEM_NAME Darwin)
# The kernel of macOS 13, which is the oldest that zig builds for by default.
set(CMAKE_SYSTEM_VERSION 22)
# CMake insists on this tool, although only shared libraries need it.
set(CMAKE_INSTALL_NAME_TOOL false CACHE FILEPATH "")
