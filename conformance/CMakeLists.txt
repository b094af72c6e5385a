if(NOT TENON_TESTS)
  return()
endif()

tenon_find(PkgConfig "pkg-config")
pkg_check_modules(runner_libraries REQUIRED QUIET IMPORTED_TARGET jansson libffi)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS runner/*.c kernels/*.c)
tenon_add_program(tenon-conformance ${sources})
target_include_directories(tenon-conformance PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(tenon-conformance PRIVATE PkgConfig::runner_libraries ${CMAKE_DL_LIBS})

# Seeded inputs must round as the recorder's do, so no product is fused with a sum.
target_compile_options(tenon-conformance PRIVATE -ffp-contract=off)

add_dependencies(tenon-conformance tenon-cpu tenon-reference)

# The program finds its data in ../share/tenon, in the build tree as in an installed one.
set(share ${PROJECT_BINARY_DIR}/share/tenon)
file(MAKE_DIRECTORY ${share})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/cases ${share}/cases SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/abi/manifest.json ${share}/manifest.json SYMBOLIC)
install(TARGETS tenon-conformance RUNTIME DESTINATION bin)
install(DIRECTORY cases DESTINATION share/tenon FILES_MATCHING PATTERN *.jsonl)
