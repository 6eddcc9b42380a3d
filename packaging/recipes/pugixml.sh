# shellcheck shell=bash
cmake_install
notice LICENSE.md
