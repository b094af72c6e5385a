add_subdirectory(benchmarks)
if(NOT TENON_TESTS)
  return()
endif()

add_subdirectory(unit)
add_subdirectory(conformance)
add_subdirectory(loading)
add_subdirectory(install)
