if(NOT TENON_TESTS)
  return()
endif()

tenon_find(PkgConfig "pkg-config")
pkg_check_modules(runner_libraries REQUIRED QUIET IMPORTED_TARGET jansson libffi)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS runner/*.c kernels/*.c)
file(GLOB_RECURSE catch2_sources CONFIGURE_DEPENDS runner/*.cpp scenarios/*.cpp)
tenon_add_program(tenon-conformance ${sources} ${catch2_sources})
tenon_use_catch2(tenon-conformance)
target_include_directories(tenon-conformance PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tenon-conformance PRIVATE
  PkgConfig::runner_libraries Threads::Threads ${CMAKE_DL_LIBS})

# Seeded inputs must round as the recorder's do, so no product is fused with a sum.
target_compile_options(tenon-conformance PRIVATE -ffp-contract=off)

# Scenarios spend their time in the library, and Catch2's macros are slow to optimise.
set_source_files_properties(${catch2_sources} PROPERTIES COMPILE_OPTIONS -O0)

add_dependencies(tenon-conformance tenon-cpu tenon-reference)

# The program finds its data in ../share/tenon, in the build tree as in an installed one.
set(share ${PROJECT_BINARY_DIR}/share/tenon)
file(MAKE_DIRECTORY ${share})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/cases ${share}/cases SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/abi/manifest.json ${share}/manifest.json SYMBOLIC)
install(TARGETS tenon-conformance RUNTIME DESTINATION bin)
install(DIRECTORY cases DESTINATION share/tenon FILES_MATCHING PATTERN *.jsonl)
