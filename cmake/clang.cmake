# The toolchain of the sanitizers and of clang-tidy: clang 22 with the libstdc++ of g++. By itself,
# clang would select the system's libstdc++, which is too old on Debian 12.

execute_process(COMMAND g++ -print-libgcc-file-name OUTPUT_VARIABLE libgcc COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET libgcc PARENT_PATH gcc_directory)
cmake_path(NORMAL_PATH gcc_directory)
set(CMAKE_CXX_COMPILER clang++-22 "--gcc-install-dir=${gcc_directory}")

execute_process(COMMAND g++ -print-file-name=libstdc++.so.6 OUTPUT_VARIABLE libstdcxx
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET libstdcxx PARENT_PATH CMAKE_BUILD_RPATH)
