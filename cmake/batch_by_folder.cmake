# With CMAKE_UNITY_BUILD, compiles each folder of these targets as one unit, so that library headers are
# parsed once a folder. File-local names must therefore be unique within their folder.
function(batch_by_folder)
  foreach(target IN LISTS ARGN)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(RELATIVE_PATH folder)
      string(MAKE_C_IDENTIFIER "${folder}" group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP in_${group})
    endforeach()
  endforeach()
endfunction()
