if(NOT TARGET tenon-cuda)
  return()
endif()

# These need a GPU. Without one they are skipped, which Catch2 tells by the status 4.
tenon_add_program(tenon-gpu-tests hardware.cpp fused.cpp
  ${PROJECT_SOURCE_DIR}/conformance/scenarios/fixture.cpp)
tenon_use_catch2(tenon-gpu-tests WithMain)
target_include_directories(tenon-gpu-tests PRIVATE ${PROJECT_SOURCE_DIR}/conformance)
target_link_libraries(tenon-gpu-tests PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(tenon-gpu-tests PRIVATE -O0)
add_dependencies(tenon-gpu-tests tenon-cpu tenon-cuda)
install(TARGETS tenon-gpu-tests RUNTIME DESTINATION bin COMPONENT gpu-kit EXCLUDE_FROM_ALL)
add_test(NAME gpu-hardware COMMAND tenon-gpu-tests)
set_tests_properties(gpu-hardware PROPERTIES LABELS gpu SKIP_RETURN_CODE 4)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
file(GLOB stub_driver ${TENON_CUDA_INCLUDE_DIR}/../lib*/stubs/libcuda.so)
add_test(NAME gpu-no-driver
  COMMAND ${here}/no_driver.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${stub_driver})
set_tests_properties(gpu-no-driver PROPERTIES LABELS gpu)

set(cuda ${PROJECT_SOURCE_DIR}/backends/cuda)
add_library(dry-run-plugin MODULE dry_run.c ${cuda}/runtime_compiler.c ${cuda}/toolkit.c)
tenon_use_gpu(dry-run-plugin ${cuda}/device)
target_include_directories(dry-run-plugin PRIVATE ${cuda})
target_include_directories(dry-run-plugin SYSTEM PRIVATE ${TENON_CUDA_INCLUDE_DIR})
target_link_libraries(dry-run-plugin PRIVATE m)
target_compile_options(dry-run-plugin PRIVATE -Wno-unused-parameter)
set_target_properties(dry-run-plugin PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(gpu-exercise exercise.c ${PROJECT_SOURCE_DIR}/core/runtime/generated/kernel_table.c)
target_include_directories(gpu-exercise PRIVATE ${PROJECT_SOURCE_DIR}/core)
target_link_libraries(gpu-exercise PRIVATE tenon-abi ${CMAKE_DL_LIBS})
set_target_properties(gpu-exercise PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(exercise $<TARGET_FILE:gpu-exercise> $<TARGET_FILE:dry-run-plugin>)

# NVRTC is the same with a sanitizer, which would only report what it never frees.
function(add_compiler_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS gpu ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
endfunction()

add_compiler_test(gpu-cache ${here}/cache.sh ${exercise})

# add_compile_tests(NAME "PART..." FILE...): the parts of exercise.c must reach all that is in the
# files of backends/gpu/device.
function(add_compile_tests name parts)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/backends/gpu/device/)
  add_compiler_test(gpu-compile-${name}-sm_80 ${here}/compile.sh ${exercise} 0 ${parts} ${ARGN})
  add_compiler_test(gpu-compile-${name}-sm_90 ${here}/compile.sh ${exercise} 1 ${parts} ${ARGN})
  set_property(TEST gpu-compile-${name}-sm_80 gpu-compile-${name}-sm_90 APPEND PROPERTY LABELS slow)
endfunction()

add_compile_tests(elementwise "elementwise" elementwise.cu)
add_compile_tests(required "reductions indexing products random"
  reduction.cu scan.cu sort.cu indexing.cu matmul.cu random.cu)
add_compile_tests(fused "normalizations layers sequences" softmax.cu cross_entropy.cu layer_norm.cu
  batch_norm.cu pooling.cu dropout.cu optimizer.cu attention.cu lstm.cu)
