# An application that is built without a sanitizer cannot load a library that is built with one.
if(NOT TENON_SANITIZE)
  add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check.sh
    ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR} ${PKG_CONFIG_EXECUTABLE})
  set_tests_properties(install PROPERTIES LABELS install)
endif()
