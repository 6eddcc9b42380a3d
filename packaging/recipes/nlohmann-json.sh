# shellcheck shell=bash
cmake_install -DJSON_BuildTests=OFF
notice LICENSE.MIT
