# shellcheck shell=bash
# zig has no frameworks. curl calls one only so that an IPv4 address in a URL works on a network with IPv6 alone.
edit CMakeLists.txt '/^ *set(use_core_foundation ON)/d; /find_library(SYSTEMCONFIGURATION/,/-framework SystemConfiguration/d'
edit lib/curl_setup.h '/define CURL_OSX_CALL_COPYPROXIES/d'
