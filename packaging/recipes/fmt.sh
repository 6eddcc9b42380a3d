# shellcheck shell=bash
cmake_install -DFMT_{DOC,TEST}=OFF
notice LICENSE.rst
