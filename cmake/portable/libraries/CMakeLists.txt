# The libraries of other projects, under the names of their targets that Tenwire looks for.

set(CMAKE_CXX_STANDARD 17)  # As Debian builds them; the headers of C++23 take longer to parse.
add_compile_options(-w)
add_compile_definitions($<$<BOOL:${WIN32}>:NOMINMAX>)

# Makes a static library of the FILES in ROOT, other than those that match EXCEPT. C++ files are
# compiled several at once, which is four times faster than their own builds, unless they match APART.
function(library_from_source name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "ROOT;EXCEPT;APART" "FILES;ALIASES")
  set(folder "${TENWIRE_SOURCES}/${arg_ROOT}")
  list(TRANSFORM arg_FILES PREPEND "${folder}/")
  file(GLOB files RELATIVE "${folder}" ${arg_FILES})
  if(arg_EXCEPT)
    list(FILTER files EXCLUDE REGEX "${arg_EXCEPT}")
  endif()
  add_library(${name} STATIC)
  foreach(file IN LISTS files)
    target_sources(${name} PRIVATE "${folder}/${file}")
    if(file MATCHES "\\.c$" OR (arg_APART AND file MATCHES "${arg_APART}"))
      set_source_files_properties("${folder}/${file}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    endif()
  endforeach()
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
  target_include_directories(${name} PUBLIC "${folder}")
  foreach(alias IN LISTS arg_ALIASES)
    add_library(${alias} ALIAS ${name})
  endforeach()
endfunction()

# What absl::Status needs.
set(files time/internal/cctz/src/*.cc)
foreach(part IN ITEMS base debugging numeric profiling status strings synchronization time types)
  list(APPEND files ${part}/*.cc ${part}/internal/*.cc ${part}/internal/str_format/*.cc)
endforeach()
list(TRANSFORM files PREPEND absl/)
library_from_source(abseil ROOT abseil FILES ${files}
  EXCEPT "test|benchmark|set_env|failure_signal|examine_stack|stack_consumption|leak_check"
  APART time_zone_posix
  ALIASES absl::cleanup absl::cord absl::function_ref absl::inlined_vector absl::span absl::status
          absl::statusor absl::strings)
target_link_libraries(abseil PUBLIC $<$<BOOL:${WIN32}>:dbghelp>)

library_from_source(zlib ROOT zlib FILES *.c EXCEPT "^gz")
add_library(ZLIB::ZLIB INTERFACE IMPORTED GLOBAL)  # libzip cannot export itself with an alias.
target_link_libraries(ZLIB::ZLIB INTERFACE zlib)

# ISA-L has only a Makefile.
set(isal_dir "${CMAKE_CURRENT_BINARY_DIR}/isal")
file(COPY "${TENWIRE_SOURCES}/isal/include/" DESTINATION "${isal_dir}/isa-l")
if(WIN32)
  set(isal_settings arch=mingw AS=nasm)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  set(isal_settings arch=aarch64 "AS=aarch64-linux-gnu-gcc -D__ASSEMBLY__")
  # Its assembly is reported to inflate some streams wrongly (issue 316 of ISA-L), so use its C.
  set(inflate decode_huffman_code_block_stateless)
  set(isal_flags "-D${inflate}_aarch64=${inflate}_base")
endif()
add_custom_command(
  OUTPUT "${isal_dir}/libisal.a"
  COMMAND make -s -B -f Makefile.unx lib "units=crc igzip" "O=${isal_dir}"
          "lib_name=${isal_dir}/libisal.a" "host_cpu=${CMAKE_SYSTEM_PROCESSOR}" ${isal_settings}
          "CC=${CMAKE_C_COMPILER} -w ${isal_flags}" "AR=${CMAKE_AR}" have_threads=n
  WORKING_DIRECTORY "${TENWIRE_SOURCES}/isal"
  VERBATIM)
add_custom_target(isal_make DEPENDS "${isal_dir}/libisal.a")
add_library(ISAL::isal STATIC IMPORTED GLOBAL)
set_target_properties(ISAL::isal PROPERTIES
  IMPORTED_LOCATION "${isal_dir}/libisal.a"
  INTERFACE_INCLUDE_DIRECTORIES "${isal_dir}")
add_dependencies(ISAL::isal isal_make)

if(TENWIRE_BUILD_TOOL OR TENWIRE_BUILD_TESTS OR TENWIRE_BUILD_BENCHMARKS)
  set(files *.cc io/*.cc stubs/*.cc)
  list(TRANSFORM files PREPEND google/protobuf/)
  library_from_source(protobuf ROOT protobuf/src FILES ${files}
    EXCEPT "test|gzip|printer|msvc|/(any|api|duration|empty|field_mask|source_context|struct|timestamp|type|wrappers).pb|stubs/time"
    APART "arenaz|set_heavy|message_reflection|tctable|inlined_string|stubs/common|win32"
    ALIASES protobuf::libprotobuf)
  # It reads descriptors and prints foreign messages; no main path goes through it.
  target_compile_options(protobuf PRIVATE -O1)
endif()

if(TENWIRE_BUILD_TOOL)
  library_from_source(csv ROOT libcsv FILES libcsv.c ALIASES libcsv::csv)
  library_from_source(simdjson ROOT simdjson/singleheader FILES simdjson.cpp
                      ALIASES simdjson::simdjson)
  # Its code for AVX-512 does not compile with this clang.
  target_compile_definitions(simdjson PUBLIC SIMDJSON_IMPLEMENTATION_ICELAKE=0)

  add_library(CLI11::CLI11 INTERFACE IMPORTED GLOBAL)
  target_include_directories(CLI11::CLI11 INTERFACE "${TENWIRE_SOURCES}/cli11/include")

  foreach(option IN ITEMS BUILD_DOC BUILD_EXAMPLES BUILD_REGRESS BUILD_SHARED_LIBS BUILD_TOOLS
                          ENABLE_BZIP2 ENABLE_COMMONCRYPTO ENABLE_GNUTLS ENABLE_LZMA ENABLE_MBEDTLS
                          ENABLE_OPENSSL ENABLE_WINDOWS_CRYPTO LIBZIP_DO_INSTALL)
    set(${option} OFF)
  endforeach()
  set(ZLIB_LIBRARY zlib)
  set(ZLIB_INCLUDE_DIR "${TENWIRE_SOURCES}/zlib")
  set(CMAKE_POLICY_VERSION_MINIMUM 3.10)  # CMake 4 rejects the version that libzip names.
  add_subdirectory("${TENWIRE_SOURCES}/libzip" libzip)
  target_compile_options(zip PRIVATE -Wno-incompatible-function-pointer-types)
endif()

if(TENWIRE_BUILD_TESTS OR TENWIRE_BUILD_BENCHMARKS)
  find_program(protoc protoc REQUIRED)
  add_executable(protobuf::protoc IMPORTED GLOBAL)
  set_target_properties(protobuf::protoc PROPERTIES IMPORTED_LOCATION "${protoc}")
endif()

if(TENWIRE_BUILD_BENCHMARKS)
  library_from_source(google_benchmark ROOT benchmark FILES src/*.cc APART .
                      ALIASES benchmark::benchmark_main)
  target_include_directories(google_benchmark PUBLIC "${TENWIRE_SOURCES}/benchmark/include")
endif()

if(TENWIRE_BUILD_TESTS)
  library_from_source(googletest ROOT googletest ALIASES GTest::gmock GTest::gmock_main
    FILES googletest/src/gtest-all.cc googlemock/src/gmock-all.cc googlemock/src/gmock_main.cc)
  foreach(part IN ITEMS googletest googlemock)
    set(folder "${TENWIRE_SOURCES}/googletest/${part}")
    target_include_directories(googletest PUBLIC "${folder}/include" PRIVATE "${folder}")
  endforeach()
  target_compile_options(googletest PRIVATE -O0)
endif()
