tenwire_need(CLI11::CLI11 CLI11 CONFIG)
tenwire_need(protobuf::libprotobuf Protobuf)
tenwire_need(simdjson::simdjson simdjson CONFIG)
# libcsv has no package file, and Debian's for libzip insists on its command-line programs.
foreach(name IN ITEMS csv zip)
  if(NOT TARGET lib${name}::${name})
    find_library(TENWIRE_${name}_LIBRARY ${name} REQUIRED)
    find_path(TENWIRE_${name}_INCLUDE_DIR ${name}.h REQUIRED)
    add_library(lib${name}::${name} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(lib${name}::${name} PROPERTIES
      IMPORTED_LOCATION "${TENWIRE_${name}_LIBRARY}"
      INTERFACE_INCLUDE_DIRECTORIES "${TENWIRE_${name}_INCLUDE_DIR}")
  endif()
endforeach()

add_executable(tenwire_tool
  command_line.cc
  commands/cat.cc
  commands/convert.cc
  commands/count.cc
  commands/decode.cc
  commands/encode.cc
  commands/extract.cc
  commands/extract_array.cc
  commands/extract_files.cc
  commands/index.cc
  commands/repair.cc
  commands/schema.cc
  commands/shuffler.cc
  commands/verify.cc
  commands/write.cc
  commands/write_tables.cc
  formats/arrays.cc
  formats/csv.cc
  formats/csv_layout.cc
  formats/csv_parser.cc
  formats/detect.cc
  formats/json_lines.cc
  formats/json_tags.cc
  formats/json_text.cc
  formats/json_value.cc
  formats/message_json.cc
  formats/npy_header.cc
  formats/npy_reader.cc
  formats/npy_strings.cc
  formats/npy_writer.cc
  formats/npz.cc
  formats/numbers.cc
  formats/python_code.cc
  formats/record_json.cc
  formats/row.cc
  formats/safetensors.cc
  formats/table.cc
  formats/value_json.cc
  main.cc
  shell/input.cc
  shell/interrupt.cc
  shell/output.cc
  shell/record_input.cc
  shell/system_${tenwire_system}.cc
  shell/terminal.cc
  shell/text.cc
)
set_target_properties(tenwire_tool PROPERTIES
  OUTPUT_NAME tenwire
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_compile_definitions(tenwire_tool PRIVATE TENWIRE_VERSION="${PROJECT_VERSION}")
target_include_directories(tenwire_tool PRIVATE .)
target_link_libraries(tenwire_tool PRIVATE
                      tenwire::tenwire absl::cleanup absl::strings CLI11::CLI11
                      protobuf::libprotobuf simdjson::simdjson Threads::Threads
                      libcsv::csv libzip::zip)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  target_compile_options(tenwire_tool PRIVATE -O0)  # Building would take longer than its tests.
endif()
tenwire_warnings(tenwire_tool)
tenwire_share_headers(tenwire_tool <format>)
if(WIN32)
  enable_language(RC)
  target_sources(tenwire_tool PRIVATE windows.rc)
endif()
