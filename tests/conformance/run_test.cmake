# Calls the function TEST of the file SCRIPT, which may use what is defined here.
cmake_minimum_required(VERSION 3.20)

set(conformance ${PROGRAMS}/tenon-conformance)
set(cases ${CMAKE_CURRENT_LIST_DIR}/cases)
set(scratch ${CMAKE_CURRENT_BINARY_DIR}/${TEST})
file(REMOVE_RECURSE ${scratch})
file(MAKE_DIRECTORY ${scratch})

# run(STATUS command...): requires that exit status, and sets `output`.
function(run expected)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE text ERROR_VARIABLE text)
  if(NOT status STREQUAL expected)
    message(FATAL_ERROR "the exit status is ${status}, expected ${expected}:\n${text}")
  endif()
  set(output "${text}" PARENT_SCOPE)
endfunction()

function(expect_match text pattern)
  if(NOT text MATCHES "${pattern}")
    message(FATAL_ERROR "expected a match of `${pattern}` in:\n${text}")
  endif()
endfunction()

# The output must have a failure of this id, whose first line matches the reason.
function(expect_failure id reason)
  expect_match("${output}" "FAILED ${id}\n  [^\n]*${reason}")
endfunction()

function(expect_totals passed failed skipped)
  expect_match("${output}" "\n${passed} passed, ${failed} failed, ${skipped} skipped\n$")
endfunction()

include(${SCRIPT})
cmake_language(CALL ${TEST})
