# shellcheck shell=bash
cmake_install -DCLI11_BUILD_{DOCS,EXAMPLES,TESTS}=OFF
notice LICENSE
