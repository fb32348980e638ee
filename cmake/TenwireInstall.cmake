# Installs the library as the CMake package `tenwire`.

include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/tenwire")

install(TARGETS tenwire tenwire_protobuf EXPORT tenwireTargets)
if(TENWIRE_BUILD_TOOL)
  if(BUILD_SHARED_LIBS)
    file(RELATIVE_PATH to_library "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
    set_property(TARGET tenwire_tool APPEND PROPERTY INSTALL_RPATH
                 "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${to_library}")
  endif()
  install(TARGETS tenwire_tool)
endif()
install(DIRECTORY include/tenwire TYPE INCLUDE)
install(EXPORT tenwireTargets NAMESPACE tenwire:: DESTINATION "${package_dir}")
write_basic_package_version_file("${PROJECT_BINARY_DIR}/tenwireConfigVersion.cmake"
                                 COMPATIBILITY SameMinorVersion)
install(FILES cmake/tenwireConfig.cmake cmake/FindISAL.cmake
              "${PROJECT_BINARY_DIR}/tenwireConfigVersion.cmake"
        DESTINATION "${package_dir}")
