tenwire_need(GTest::gmock_main GTest CONFIG)
include(GoogleTest)

# What the tests and the fuzzers share.
add_library(tenwire_checks STATIC
  oracle/batches.cc
  oracle/examples.cc
  oracle/tensors.cc
  support/corpus.cc
  support/files.cc
  support/random.cc
)
target_compile_definitions(tenwire_checks PUBLIC ZLIB_CONST
                           TENWIRE_CORPUS="${CMAKE_CURRENT_SOURCE_DIR}/corpus")
target_include_directories(tenwire_checks PUBLIC . "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(tenwire_checks PUBLIC
                      tenwire::protobuf tenwire_oracle absl::strings
                      GTest::gmock ZLIB::ZLIB)
target_compile_options(tenwire_checks PRIVATE -O1)
tenwire_warnings(tenwire_checks)
tenwire_share_headers(tenwire_checks <gmock/gmock.h> <random>)

add_executable(tenwire_test
  base/encodable_test.cc
  base/memory_test.cc
  base/text_test.cc
  example/batch_differential_test.cc
  example/builder_test.cc
  example/corpus_test.cc
  example/decoder_test.cc
  example/differential_test.cc
  example/encoder_test.cc
  example/record_checks_test.cc
  example/row_encoder_test.cc
  example/sequence_test.cc
  example/summary_test.cc
  example/view_test.cc
  io/glob_test.cc
  io/output_file_test.cc
  io/random_access_file_test.cc
  loader/loader_test.cc
  loader/order_test.cc
  loader/pass_test.cc
  loader/soak_test.cc
  record/append_test.cc
  record/compression_test.cc
  record/corpus_test.cc
  record/large_test.cc
  record/random_access_test.cc
  record/reader_test.cc
  record/run_test.cc
  record/salvage_test.cc
  record/shards_test.cc
  record/streams_test.cc
  record/writer_test.cc
  serving/serving_test.cc
  support/allocations.cc
  tensor/bool_test.cc
  tensor/corpus_test.cc
  tensor/differential_test.cc
  tensor/packed_test.cc
  tensor/parse_test.cc
  tensor/view_test.cc
  wire/varints_test.cc
)
target_link_libraries(tenwire_test PRIVATE tenwire_checks GTest::gmock_main)
# The library is what is under test; optimizing the tests only makes them slow to build.
target_compile_options(tenwire_test PRIVATE $<IF:$<BOOL:${CMAKE_UNITY_BUILD}>,-O0,-O1>)
tenwire_warnings(tenwire_test)
tenwire_share_headers(tenwire_test <gmock/gmock.h> <random>)

# The docs' tests build this against the installed package; here it gets the warnings and the linter.
add_executable(volumes "${PROJECT_SOURCE_DIR}/examples/cpp/volumes.cc")
target_link_libraries(volumes PRIVATE tenwire::tenwire)
tenwire_warnings(volumes)

gtest_discover_tests(tenwire_test DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

if(TENWIRE_BUILD_FUZZERS)
  add_executable(tenwire_fuzz fuzz/arrays.cc fuzz/main.cc fuzz/messages.cc fuzz/records.cc)
  target_include_directories(tenwire_fuzz PRIVATE "${PROJECT_SOURCE_DIR}/tools")
  tenwire_need(simdjson::simdjson simdjson CONFIG)
  target_link_libraries(tenwire_fuzz PRIVATE tenwire_checks libcsv::csv libzip::zip simdjson::simdjson)
  target_link_options(tenwire_fuzz PRIVATE -fsanitize=fuzzer)
  add_dependencies(tenwire_fuzz tenwire_tool)
  tenwire_warnings(tenwire_fuzz)
  tenwire_share_headers(tenwire_fuzz)
  target_sources(tenwire_fuzz PRIVATE "$<FILTER:$<TARGET_OBJECTS:tenwire_tool>,INCLUDE,formats|shell>")
endif()
