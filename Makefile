# The short commands. CMake does the building; docs/building.md describes both.

BUILD ?= build
DEPS ?= $(abspath $(BUILD))/deps
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
CMAKE_OPTIONS ?=
TEXT ?= $(BUILD)/demo.txt
DEVICE ?= cpu
IMAGES ?= /usr/share/datasets/fashion-mnist

PYTORCH = "$(DEPS)/pytorch/bin/python"
PREFIXES = $(DEPS)/build;$(DEPS)/test;$(DEPS)/hip
SANITIZERS = -DTENON_SANITIZE=address,undefined
# GCC 12's leak checker misreads the thread-local storage of a library that was loaded at run time.
ASAN = ASAN_OPTIONS=intercept_tls_get_addr=0
MAKEFLAGS += --no-print-directory

# $(call build,FOLDER,OPTIONS)
build = cmake -S . -B "$(1)" --log-level=WARNING -DCMAKE_PREFIX_PATH="$(PREFIXES)" \
	  $(CMAKE_OPTIONS) $(2) >/dev/null && cmake --build "$(1)" --parallel $(JOBS)
ctest = ctest --test-dir "$(1)" --output-on-failure --no-tests=error --parallel $(JOBS)

.PHONY: all tests demo-text demo test sanitize bench gpu-compile gpu-kit opinfo cases
.PHONY: generate format lint clean

all: deps-build
	@$(call build,$(BUILD))

tests: deps-build deps-test
	@$(call build,$(BUILD),-DTENON_TESTS=ON)

demo-text:
	@mkdir -p "$(BUILD)"
	@find core -name '*.[ch]' ! -path '*/generated/*' | sort | xargs cat >"$(BUILD)/demo.txt"

demo: all demo-text
	"$(BUILD)/bin/train_gpt" --text "$(TEXT)" --seconds 45

test: tests
	$(call ctest,$(BUILD))

sanitize: deps-build deps-test
	@$(call build,$(BUILD)/sanitize,-DTENON_TESTS=ON $(SANITIZERS))
	$(ASAN) $(call ctest,$(BUILD)/sanitize) --label-exclude slow

bench: all deps-pytorch
	$(PYTORCH) tests/benchmarks/compare.py "$(BUILD)/bin/tenon-bench"

gpu-compile: deps-build deps-test deps-hip
	@$(call build,$(BUILD),-DTENON_TESTS=ON)
	$(call ctest,$(BUILD)) --build-config whole --tests-regex gpu/compile/whole

gpu-kit: tests demo-text
	@tools/gpu-kit/pack.sh "$(BUILD)" "$(TEXT)" "$(IMAGES)"

opinfo: tests deps-pytorch
	$(PYTORCH) -m conformance.opinfo --build "$(BUILD)" --device $(DEVICE) --at-least 250

cases: deps-pytorch
	$(PYTORCH) -m conformance.recorder
	$(PYTORCH) -m tests.unit.recording.record

generate: deps-lint
	"$(DEPS)/lint/bin/python" -m abi.generator

format: deps-lint
	@PATH="$(DEPS)/lint/bin:$$PATH" tools/scripts/lint.sh --fix

lint: tests deps-lint
	@PATH="$(DEPS)/lint/bin:$$PATH" tools/scripts/lint.sh "$(BUILD)"

clean:
	find "$(BUILD)" -mindepth 1 -maxdepth 1 ! -name deps -exec rm -rf {} +

deps-%:
	@tools/scripts/prerequisites.sh
	@tools/scripts/dependencies.sh $* "$(DEPS)/$*"
