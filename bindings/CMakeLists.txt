# Each binding is built by its own language's tool, so these folders only add tests. Those cannot
# load a library that was built with a sanitizer.
if(NOT TENON_TESTS OR TENON_SANITIZE)
  return()
endif()

add_subdirectory(rust)
add_subdirectory(go)
add_subdirectory(julia)
