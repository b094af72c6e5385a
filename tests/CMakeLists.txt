if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/benchmarks/CMakeLists.txt)
  add_subdirectory(benchmarks)
endif()
if(NOT TENON_TESTS)
  return()
endif()

add_subdirectory(unit)
add_subdirectory(conformance)
