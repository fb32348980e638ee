include(CMakeFindDependencyMacro)
find_dependency(absl CONFIG)
find_dependency(Threads)
find_dependency(ZLIB)

list(PREPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
find_dependency(ISAL)
list(POP_FRONT CMAKE_MODULE_PATH)

include("${CMAKE_CURRENT_LIST_DIR}/tenwireTargets.cmake")
