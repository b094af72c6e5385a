# Each planted fault fails the suite, through a kernel check and through a recorded case wherever
# both can see it. The same checks pass with nothing planted.

set(wrong-gradient tanh/float32)
set(ignored-strides kernel/neg/float32/small neg/sliced)
set(overrun kernel/abs/float32/small)
set(half-accumulator kernel/sum/float16/small sum/edge-half-accumulates-wide)
set(lost-fault kernel/gather/float32/small gather/index-too-large)
set(missing-kernel kernel/exp/float32/small exp/float32)
set(crash kernel/exp/float32/small exp/float32)
set(hang exp/float32)

# Runs the fault's checks, and after them a case that must still pass.
function(plant fault)
  set(ids ${${fault}} view/float32)
  list(TRANSFORM ids PREPEND --filter=)
  list(LENGTH ${fault} count)
  math(EXPR total "${count} + 1")
  run(0 ${conformance} --plugin ${PLANTED} ${ids})
  expect_totals(${total} 0 0)

  set(ENV{TENON_PLANTED_FAULT} ${fault})
  run(1 ${conformance} --plugin ${PLANTED} ${ids} ${ARGN})
  expect_totals(1 ${count} 0)
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(test_none)
  run(0 ${conformance} --plugin ${PLANTED})
  expect_totals([0-9]+ 0 0)
endfunction()

function(test_wrong_gradient)
  plant(wrong-gradient)
  expect_failure(tanh/float32 "grads.input: .* wrong")
endfunction()

function(test_ignored_strides)
  plant(ignored-strides)
  expect_failure(kernel/neg/float32/small "`output` differs from reference's")
  expect_failure(neg/sliced "output 0: .* wrong")
endfunction()

function(test_overrun)
  plant(overrun)
  expect_failure(kernel/abs/float32/small "wrote outside the elements of `output`, at byte 4 ")
endfunction()

function(test_half_accumulator)
  plant(half-accumulator)
  expect_failure(kernel/sum/float16/small "`output` differs from reference's")
  expect_failure(sum/edge-half-accumulates-wide "is 2048, expected 4096")
endfunction()

function(test_lost_fault)
  plant(lost-fault)
  expect_failure(kernel/gather/float32/small "its fault .* is .0, 0, 0, 0., expected .1,")
  expect_failure(gather/index-too-large "succeeded, expected an error")
endfunction()

function(test_missing_kernel)
  plant(missing-kernel)
  expect_failure(kernel/exp/float32/small "lacks the required kernel 'exp'")
  expect_failure(exp/float32 "lacks the required kernel 'exp'")
endfunction()

function(test_crash)
  plant(crash)
  expect_failure(kernel/exp/float32/small "crashed: Segmentation fault")
  expect_failure(exp/float32 "crashed: Segmentation fault")
endfunction()

function(test_hang)
  plant(hang --timeout 5)
  expect_failure(exp/float32 "hung: no result after 5 s")
endfunction()
