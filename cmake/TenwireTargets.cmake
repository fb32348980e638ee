# What all of Tenwire's own targets share.

# Finds a package, unless a parent project has its target already.
macro(tenwire_need target)
  if(NOT TARGET ${target})
    find_package(${ARGN} REQUIRED)
  endif()
endmacro()

# The ending of the sources that exist once for each kind of system.
if(WIN32)
  set(tenwire_system windows)
  add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN)
else()
  set(tenwire_system posix)
endif()

function(tenwire_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wconversion
                         $<$<BOOL:${TENWIRE_WERROR}>:-Werror>)
endfunction()

# Parsing the headers takes longer than compiling most sources, so it is done once: ahead of time, or
# with CMAKE_UNITY_BUILD, for each folder. Further arguments are more headers.
function(tenwire_share_headers target)
  if(NOT CMAKE_UNITY_BUILD)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <filesystem> <functional> <memory> <string> <vector>
      <absl/container/inlined_vector.h> <absl/status/statusor.h> <absl/strings/str_cat.h> ${ARGN})
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    # <windows.h> makes macros of common words, so it stays apart.
    if(source MATCHES "_windows.cc$")
      continue()
    endif()
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${folder}" folder)
    # Clang's analyzer looks into included sources only under this name.
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "UnifiedSource_${folder}")
  endforeach()
endfunction()
