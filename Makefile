PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin

.PHONY: install demo test lint

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	"$(BIN)/pip" install --quiet --editable ".[dev]"
	touch $@

# Works in build/demo, so that the committed winner stays as it is.
demo: install
	mkdir -p build/demo
	cd build/demo && "$(BIN)/selfverify" synthesize --constraint time
	cd build/demo && "$(BIN)/selfverify" verify ../../examples/time.jsonl --table
	cd build/demo && "$(BIN)/selfverify" eval ../../examples/time.jsonl

test: install
	"$(BIN)/pytest"

lint: install
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
