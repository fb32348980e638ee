find_package(Python 3.14 REQUIRED COMPONENTS Interpreter Development.Module)

# Sets `variable` to what an expression of an installed Python module gives.
function(ask_python variable module expression)
  execute_process(COMMAND "${Python_EXECUTABLE}" -c "import ${module}; print(${module}.${expression})"
                  OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${answer}" PARENT_SCOPE)
endfunction()
ask_python(numpy_headers numpy "get_include()")
ask_python(nanobind_ROOT nanobind "cmake_dir()")
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(tenwire_python NB_DOMAIN tenwire NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP PROTECT_STACK
  src/arrays.cc
  src/arrow.cc
  src/batches.cc
  src/columns.cc
  src/dlpack.cc
  src/dtypes.cc
  src/errors.cc
  src/examples.cc
  src/lists.cc
  src/loader.cc
  src/module.cc
  src/reader.cc
  src/rows.cc
  src/schema.cc
  src/tensors.cc
  src/threads.cc
  src/values.cc
  src/writer.cc
)
target_include_directories(tenwire_python SYSTEM PRIVATE "${numpy_headers}")
target_link_libraries(tenwire_python PRIVATE tenwire::tenwire absl::cleanup absl::strings)
target_compile_definitions(tenwire_python PRIVATE TENWIRE_VERSION="${PROJECT_VERSION}")
tenwire_warnings(tenwire_python)

# Each source would spend most of its time on nanobind's headers, so they are compiled as one.
set_target_properties(tenwire_python PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
get_target_property(sources tenwire_python SOURCES)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP UnifiedSource_python)
target_compile_options(tenwire_python PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

# TensorFlow has an Abseil and a zlib of its own, which must neither see ours nor stand in for them.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(tenwire_python PRIVATE
                      "-Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
endif()

# With links to the Python sources beside the module, this build folder can go on PYTHONPATH.
set(package "${CMAKE_CURRENT_BINARY_DIR}/tenwire")
set_target_properties(tenwire_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}")
file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/tenwire" tenwire/*.py*)
file(MAKE_DIRECTORY "${package}")
foreach(module IN LISTS modules)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/tenwire/${module}" "${package}/${module}"
       SYMBOLIC COPY_ON_ERROR)
endforeach()

install(TARGETS tenwire_python LIBRARY DESTINATION tenwire COMPONENT python EXCLUDE_FROM_ALL)
