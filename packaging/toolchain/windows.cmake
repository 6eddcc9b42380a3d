set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_RC_COMPILER ${CMAKE_CURRENT_LIST_DIR}/rc)
# Without "--", an absolute path would be taken for an option.
set(CMAKE_RC_COMPILE_OBJECT "<CMAKE_RC_COMPILER> <DEFINES> <INCLUDES> /fo <OBJECT> -- <SOURCE>")
# FindOpenSSL then adds the system's libraries that OpenSSL needs.
set(OPENSSL_USE_STATIC_LIBS ON)
