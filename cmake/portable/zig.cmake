# The toolchain of the released binaries: Zig's clang, which brings libc++ and the headers and stubs
# of each system. TENWIRE_ZIG is the program, and TENWIRE_PLATFORM such as linux-aarch64.

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES TENWIRE_ZIG TENWIRE_PLATFORM TENWIRE_WRAPPERS)
string(REGEX REPLACE ".*-" "" CMAKE_SYSTEM_PROCESSOR "${TENWIRE_PLATFORM}")
if(TENWIRE_PLATFORM MATCHES "^windows-")
  set(CMAKE_SYSTEM_NAME Windows)
  set(zig_target ${CMAKE_SYSTEM_PROCESSOR}-windows-gnu)
else()
  set(CMAKE_SYSTEM_NAME Linux)
  set(zig_target ${CMAKE_SYSTEM_PROCESSOR}-linux-gnu.2.17)
endif()
if(TENWIRE_PLATFORM STREQUAL "linux-x86_64")
  set(CMAKE_CROSSCOMPILING_EMULATOR env)  # Its programs run on the build machine, as Python's must.
endif()

# CMake and make want each tool as one word.
if(NOT TENWIRE_WRAPPERS)
  set(TENWIRE_WRAPPERS "${CMAKE_BINARY_DIR}/zig")
endif()
# Zig builds its runtime, for minutes, once for each choice of these. CMake's probes share it.
set(common "-target ${zig_target} -mcpu=baseline -O3 -s -fPIC -fno-sanitize=undefined")
foreach(command IN ITEMS "cc ${common}" "c++ ${common}" ar ranlib rc)
  string(REGEX MATCH "^[^ ]+" name "${command}")
  file(WRITE "${TENWIRE_WRAPPERS}/${name}" "#!/bin/sh\nexec '${TENWIRE_ZIG}' ${command} \"$@\"\n")
  file(CHMOD "${TENWIRE_WRAPPERS}/${name}" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endforeach()
set(CMAKE_C_COMPILER "${TENWIRE_WRAPPERS}/cc")
set(CMAKE_CXX_COMPILER "${TENWIRE_WRAPPERS}/c++")
set(CMAKE_RC_COMPILER "${TENWIRE_WRAPPERS}/rc")
set(CMAKE_AR "${TENWIRE_WRAPPERS}/ar" CACHE FILEPATH "")
set(CMAKE_RANLIB "${TENWIRE_WRAPPERS}/ranlib" CACHE FILEPATH "")
