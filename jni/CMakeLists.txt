# Only the headers are needed; FindJNI would also insist on AWT, which headless JDKs lack.
find_package(Java REQUIRED COMPONENTS Development)
file(REAL_PATH "${Java_JAVAC_EXECUTABLE}" javac)
cmake_path(GET javac PARENT_PATH jdk_bin)
find_path(TENWIRE_JNI_H_DIR jni.h HINTS "${jdk_bin}/../include" REQUIRED)
find_path(TENWIRE_JNI_MD_H_DIR jni_md.h HINTS "${TENWIRE_JNI_H_DIR}" PATH_SUFFIXES linux darwin win32
          REQUIRED)

add_library(tenwire_jni MODULE
            batches.cc columns.cc jvm.cc loader.cc on_load.cc parsers.cc port.cc readers.cc
            serializers.cc tape.cc writer.cc)
target_include_directories(tenwire_jni SYSTEM PRIVATE
                           "${TENWIRE_JNI_H_DIR}" "${TENWIRE_JNI_MD_H_DIR}")
target_link_libraries(tenwire_jni PRIVATE tenwire::tenwire absl::strings)
target_compile_definitions(tenwire_jni PRIVATE TENWIRE_VERSION="${PROJECT_VERSION}")
tenwire_warnings(tenwire_jni)
tenwire_share_headers(tenwire_jni)

# Maven packs the folder `resources` into the jar; NativeLibrary.java looks under the same name.
string(TOLOWER "${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" platform)
string(REPLACE amd64 x86_64 platform "${platform}")
string(REPLACE arm64 aarch64 platform "${platform}")
set_target_properties(tenwire_jni PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/resources/io/tenwire/native/${platform}"
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(tenwire_jni PRIVATE
                      "-Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
elseif(APPLE)
  set_target_properties(tenwire_jni PROPERTIES SUFFIX .dylib)
elseif(WIN32)
  set_target_properties(tenwire_jni PROPERTIES PREFIX "")
endif()
