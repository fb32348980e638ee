cmake_minimum_required(VERSION 4.4)
project(volumes LANGUAGES CXX)

find_package(tenwire REQUIRED)

add_executable(volumes volumes.cc)
target_link_libraries(volumes PRIVATE tenwire::tenwire)
