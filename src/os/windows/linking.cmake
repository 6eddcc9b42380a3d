# What the executable needs on Windows besides its sources.
enable_language(RC)
target_sources(holdfast PRIVATE ${CMAKE_CURRENT_LIST_DIR}/holdfast.rc)
target_link_libraries(holdfast_core PRIVATE advapi32 bcrypt crypt32 ntdll user32 userenv ws2_32)
# The libraries' headers include <windows.h> too, whose macros would otherwise replace common words.
target_compile_definitions(holdfast_core PUBLIC NOMINMAX WIN32_LEAN_AND_MEAN)
