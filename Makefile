PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
PYTEST := $(BIN)/pytest -q -rfEs
# Tests with these marks need much more than Python.
HEAVY := engines or tools or vm

.PHONY: demo test test-heavy test-kernels lint benchmark benchmark-projects mutation

demo: .venv/installed
	@PATH="$(BIN):$$PATH" examples/demo

test: .venv/installed-dev
	$(PYTEST) -n 3 --dist worksteal -m "not (slow or $(HEAVY))"

test-heavy: .venv/installed-dev
	$(BIN)/pip install -q -e ".[vm]"
	$(PYTEST) -n 3 --dist worksteal -m "slow and not ($(HEAVY))"
	STOPLINE_TEST_TRIES=100000 $(PYTEST) tests/broker/test_hostile.py -k test_a_swap
	$(PYTEST) -m "$(HEAVY)" -k "not (guards.txt or network.txt)"

# Without KVM these take up to 40 minutes, so CI runs only core.txt.
test-kernels: .venv/installed-dev
	$(BIN)/pip install -q -e ".[vm]"
	$(PYTEST) -m vm tests/vm/test_guards.py

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

# An editable install starts more slowly, so Stopline gets a plain one, which borrows .venv's libraries.
benchmark: .venv/installed-dev
	@rm -rf build/benchmark build/lib
	@$(BIN)/python -m venv --without-pip build/benchmark
	@echo $(CURDIR)/.venv/lib/python*/site-packages > "$$(echo build/benchmark/lib/python*/site-packages)/libraries.pth"
	@$(BIN)/pip --python build/benchmark/bin/python install -q --no-deps --ignore-installed .
	@PYTHONPATH=$(CURDIR)/tests/support STOPLINE_TEST_CONTAINERS=$(CURDIR)/.venv/containers \
		build/benchmark/bin/python benchmarks/run.py $(ONLY)

benchmark-projects: .venv/installed
	$(BIN)/python benchmarks/projects/run.py $(ONLY)

# This edits the source, so it gets a copy.
mutation:
	rm -rf build/mutation && mkdir -p build/mutation
	cp -r pyproject.toml README.md supervisor profiles shims tests docs examples build/mutation
	cd build/mutation && $(PYTHON) -m venv .venv && .venv/bin/pip install -q -e ".[dev]"
	build/mutation/.venv/bin/python tests/mutation.py $(ONLY)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	$(BIN)/python -m compileall -q supervisor
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -e ".[dev]"
	touch $@
