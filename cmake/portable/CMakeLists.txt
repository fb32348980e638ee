# Builds Tenwire with all its libraries from source and linked in, as scripts/package.sh releases it.
# TENWIRE_SOURCES has a folder for each library.

cmake_minimum_required(VERSION 4.4)
project(tenwire_portable LANGUAGES C CXX)

set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POLICY_DEFAULT_CMP0063 NEW)
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
add_compile_options(-ffunction-sections -fdata-sections
                    "-ffile-prefix-map=${TENWIRE_SOURCES}/=")
add_link_options(-Wl,--gc-sections)
cmake_path(SET root NORMALIZE "${PROJECT_SOURCE_DIR}/../..")

add_subdirectory(libraries EXCLUDE_FROM_ALL SYSTEM)

set(CMAKE_UNITY_BUILD ON)
set(TENWIRE_BUILD_JNI ON)
set(TENWIRE_WERROR ON)
enable_testing()
add_subdirectory("${root}" tenwire)

# Zig passes clang -O2 for -O3. The hot loops count on GCC's `flatten`, which in clang inlines only
# one level.
set(tuning "SHELL:-fomit-frame-pointer -Xclang -O3 -mllvm -inline-threshold=1000")
foreach(target IN ITEMS tenwire tenwire_bench tenwire_jni tenwire_python tenwire_tool)
  if(TARGET ${target})
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${tuning}>")
  endif()
endforeach()

if(WIN32)
  # The build machine's jni_md.h has the right types for Windows too, but not this.
  target_compile_definitions(tenwire_jni PRIVATE "JNIEXPORT=__declspec(dllexport)")
endif()
