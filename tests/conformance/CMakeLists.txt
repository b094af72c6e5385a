# Tests of tenon-conformance itself: that it fails what is wrong, and for the right reason.

file(GLOB sources CONFIGURE_DEPENDS planted/*.c)
add_library(tenon-planted MODULE ${sources})
target_link_libraries(tenon-planted PRIVATE tenon-abi Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(tenon-planted PRIVATE REFERENCE_PLUGIN="$<TARGET_FILE:tenon-reference>")
set_target_properties(tenon-planted PROPERTIES
  PREFIX ""
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

tenon_add_program(tenon-wrong-scenarios wrong_scenarios.cpp)
tenon_use_catch2(tenon-wrong-scenarios)
target_link_libraries(tenon-wrong-scenarios PRIVATE tenon-runner)

# Each function test_NAME of a script is a test.
foreach(script planted_faults runner)
  set(path ${CMAKE_CURRENT_SOURCE_DIR}/${script}.cmake)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} text)
  string(REGEX MATCHALL "test_[a-z_]+" functions "${text}")
  foreach(function ${functions})
    string(REPLACE "test_" "${script}/" name ${function})
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND}
      -DSCRIPT=${path} -DTEST=${function}
      -DPROGRAMS=$<TARGET_FILE_DIR:tenon-conformance> -DPLANTED=$<TARGET_FILE:tenon-planted>
      -P ${CMAKE_CURRENT_SOURCE_DIR}/run_test.cmake)
    set_tests_properties(${name} PROPERTIES LABELS runner)
  endforeach()
endforeach()

# This one runs the whole suite.
set_property(TEST planted_faults/none APPEND PROPERTY LABELS slow)
