PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin

.PHONY: install demo test test-python test-lowest lint

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	"$(BIN)/pip" install --quiet $(PIP_FLAGS) --editable ".[dev]"
	touch $@

# Works in build/demo, so that the committed winner stays as it is.
demo: install
	mkdir -p build/demo
	cd build/demo && "$(BIN)/selfverify" synthesize --constraint time
	cd build/demo && "$(BIN)/selfverify" verify ../../examples/time.jsonl --table
	cd build/demo && "$(BIN)/selfverify" eval ../../examples/time.jsonl

test: install
	"$(BIN)/pytest" --numprocesses auto --maxprocesses 8 --dist worksteal

# The sandbox depends on the interpreter's details. To try another: make test-python PYTHON=python3.15
test-python:
	"$(PYTHON)" -m venv --clear build/other
	build/other/bin/pip install --quiet $(PIP_FLAGS) . pytest
	build/other/bin/pytest -p no:cacheprovider tests/sandbox
	build/other/bin/selfverify list
	build/other/bin/selfverify verify examples/time.jsonl --table

# With the lowest release of each dependency that pyproject.toml admits.
test-lowest:
	"$(PYTHON)" -m venv --clear build/lowest
	build/lowest/bin/pip install --quiet uv
	build/lowest/bin/uv pip install --quiet --python build/lowest --resolution lowest-direct --only-binary :all: --editable .
	build/lowest/bin/pip install --quiet hatchling openpyxl pytest pytest-xdist
	build/lowest/bin/pytest --numprocesses auto --maxprocesses 8 --dist worksteal

lint: install
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
