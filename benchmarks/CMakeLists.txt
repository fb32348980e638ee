tenwire_need(benchmark::benchmark_main benchmark)

function(add_benchmark name)
  add_executable(${name} ${name}.cc)
  target_compile_features(${name} PRIVATE cxx_std_23)
  target_link_libraries(${name} PRIVATE benchmark::benchmark_main ${ARGN})
  tenwire_warnings(${name})
endfunction()

add_benchmark(tenwire_bench tenwire::tenwire)
target_sources(tenwire_bench PRIVATE tenwire_tables.cc)
add_benchmark(limit_bench ISAL::isal ZLIB::ZLIB)
add_benchmark(protobuf_bench tenwire_oracle)
target_sources(protobuf_bench PRIVATE protobuf_tables.cc)

# TensorFlow brings its own Abseil and libprotobuf, which is why each peer is a program of its own.
set(TENWIRE_TENSORFLOW_DIR "" CACHE PATH "The folder `tensorflow` of an installed Python wheel")
if(TENWIRE_TENSORFLOW_DIR)
  add_benchmark(tensorflow_bench "${TENWIRE_TENSORFLOW_DIR}/libtensorflow_framework.so.2")
  target_sources(tensorflow_bench PRIVATE tensorflow_tables.cc)
  target_compile_definitions(tensorflow_bench PRIVATE EIGEN_MAX_ALIGN_BYTES=64)  # As the wheel has it.
  target_include_directories(tensorflow_bench SYSTEM PRIVATE "${TENWIRE_TENSORFLOW_DIR}/include")
endif()
