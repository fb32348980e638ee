add_library(tenwire
  base/block_pool.cc
  base/buffer.cc
  base/bytes.cc
  base/cpu.cc
  base/encodable.cc
  base/input.cc
  base/iostreams.cc
  base/memory.cc
  base/ordered_work.cc
  base/output.cc
  base/pages_${tenwire_system}.cc
  base/parallel.cc
  base/stream.cc
  base/text.cc
  example/batch/batch.cc
  example/batch/batch_encoder.cc
  example/batch/canonical.cc
  example/batch/column_check.cc
  example/batch/column_encoder.cc
  example/batch/column_fill.cc
  example/batch/column_scan.cc
  example/batch/key_types.cc
  example/batch/null_values.cc
  example/batch/record_decoder.cc
  example/batch/row_encoder.cc
  example/example_builder.cc
  example/example_parser.cc
  example/example_view.cc
  example/record_checks.cc
  example/record_type.cc
  example/schema.cc
  example/sequence_example_builder.cc
  example/spec_suggestion.cc
  example/summary.cc
  example/value_mapping.cc
  io/descriptor_${tenwire_system}.cc
  io/file_set.cc
  io/glob.cc
  io/gunzip.cc
  io/inflater.cc
  io/input_file.cc
  io/listed_file.cc
  io/output_file.cc
  io/outputs.cc
  io/parallel_deflater.cc
  io/paths.cc
  io/random_access_file.cc
  io/zlib_deflater.cc
  loader/batch_reader.cc
  loader/batch_sampler.cc
  loader/exact_shuffle.cc
  loader/lane.cc
  loader/loader.cc
  loader/metadata.cc
  loader/pipeline.cc
  loader/position.cc
  loader/read_through.cc
  loader/record_counter.cc
  loader/sample.cc
  loader/sharding.cc
  record/append.cc
  record/crc32c.cc
  record/damage.cc
  record/dataset_writer.cc
  record/frame.cc
  record/frame_reader.cc
  record/header_scan.cc
  record/index.cc
  record/indexed_files.cc
  record/random_access_reader.cc
  record/record_files.cc
  record/record_reader.cc
  record/record_run.cc
  record/record_writer.cc
  record/salvage.cc
  record/shard_names.cc
  record/shard_writer.cc
  record/write_options.cc
  serving/request.cc
  serving/response.cc
  tensor/dtype.cc
  tensor/elements.cc
  tensor/encode.cc
  tensor/packed.cc
  tensor/parse.cc
  tensor/scan.cc
  tensor/strided.cc
  tensor/tensor.cc
  tensor/tensor_view.cc
  tensor/typed_values.cc
  wire/reader.cc
  wire/varints.cc
  wire/writer.cc
)
add_library(tenwire::tenwire ALIAS tenwire)

target_compile_features(tenwire PUBLIC cxx_std_23)
target_include_directories(tenwire
  PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
         "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>"
  PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(tenwire
  PUBLIC absl::function_ref absl::inlined_vector absl::span absl::status absl::statusor
  PRIVATE absl::cleanup absl::cord absl::strings
          ISAL::isal Threads::Threads ZLIB::ZLIB)

# Only templates, over the caller's generated classes; those bring their own libprotobuf.
add_library(tenwire_protobuf INTERFACE)
add_library(tenwire::protobuf ALIAS tenwire_protobuf)
set_target_properties(tenwire_protobuf PROPERTIES EXPORT_NAME protobuf)
target_link_libraries(tenwire_protobuf INTERFACE tenwire)

# Position-independent, to go into the JNI library, but free to inline its own functions.
set_target_properties(tenwire PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_options(tenwire PRIVATE $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
target_compile_definitions(tenwire PRIVATE TENWIRE_VERSION="${PROJECT_VERSION}" ZLIB_CONST)
# Debian 12's Abseil includes <ciso646>, which in libstdc++ holds only a #warning. Defining its
# include guard removes that warning, for users of the headers too, and no other.
target_compile_definitions(tenwire PUBLIC _GLIBCXX_CISO646)
tenwire_warnings(tenwire)
tenwire_share_headers(tenwire)
# In a large unity source GCC inlines less, which slows the per-feature loop of this one by 15%.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  set_source_files_properties(example/example_builder.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
