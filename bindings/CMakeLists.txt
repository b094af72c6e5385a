# Each binding is built by its own language's tool, so these folders only add tests. Those cannot
# load a library that was built with a sanitizer.
if(NOT TENON_TESTS OR TENON_SANITIZE)
  return()
endif()

# A missing tool fails its language's tests, and does not stop the build.
function(add_binding language tool)
  find_program(TENON_${tool} ${tool})
  if(TENON_${tool})
    add_subdirectory(${language})
  else()
    add_test(NAME ${language} COMMAND ${tool} version)
    set_tests_properties(${language} PROPERTIES LABELS ${language})
  endif()
endfunction()

add_binding(rust cargo)
add_binding(go go)
add_binding(julia julia)
