# Each binding has its own tests. This one is of all of them together.
if(TENON_SANITIZE)
  return()
endif()

add_test(NAME bindings/relay
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/relay.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
set_tests_properties(bindings/relay PROPERTIES LABELS "rust;go;julia"
  FIXTURES_REQUIRED "rust-programs;go-programs;julia-programs"
  ENVIRONMENT TENON_HOME=${PROJECT_BINARY_DIR})
