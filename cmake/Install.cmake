# What `cmake --install` adds to the targets' own files: the CMake package, the pkg-config file, and
# the libraries that did not come from the system.

include(CMakePackageConfigHelpers)

# A C++ program must find the bundled C++ runtime before the system's, which may be too old for it.
target_link_options(tenon INTERFACE "$<INSTALL_INTERFACE:-Wl$<COMMA>-rpath$<COMMA>$<INSTALL_PREFIX>/lib/tenon/deps>")

set_target_properties(tenon-abi PROPERTIES EXPORT_NAME abi)
install(TARGETS tenon tenon-abi EXPORT Tenon RUNTIME_DEPENDENCY_SET tenon-bundled
  LIBRARY DESTINATION lib)
install(EXPORT Tenon NAMESPACE Tenon:: FILE TenonConfig.cmake DESTINATION lib/cmake/Tenon)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/TenonConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/TenonConfigVersion.cmake DESTINATION lib/cmake/Tenon)

configure_file(cmake/tenon.pc.in ${PROJECT_BINARY_DIR}/tenon.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tenon.pc DESTINATION lib/pkgconfig)

install(RUNTIME_DEPENDENCY_SET tenon-bundled
  PRE_EXCLUDE_REGEXES "^libtenon\\."
  POST_EXCLUDE_REGEXES "^(/usr)?/lib"
  LIBRARY DESTINATION lib/tenon/deps)
