add_library(odd-plugin MODULE odd_plugin.c)
target_link_libraries(odd-plugin PRIVATE tenon-abi)
set_target_properties(odd-plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_test(NAME loading COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh
  ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} $<TARGET_FILE:odd-plugin> $<TARGET_FILE:tenon>)
set_tests_properties(loading PROPERTIES LABELS unit)
