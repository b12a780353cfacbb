PYTHON ?= $(firstword $(wildcard .venv/bin/python) python3)
BIN := .venv/bin
INSTALLED := .venv/installed

# uv installs no bytecode. Where Python may not keep its own, as in many containers, each of the
# dozens of processes in a build or a test run would compile the same libraries again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: serve book lab lecture pdf test lint lock wheels

serve: $(INSTALLED)
	$(BIN)/course book --serve

book: $(INSTALLED)
	$(BIN)/course book --strict

lab: $(INSTALLED)
	$(BIN)/course lab

lecture: $(INSTALLED)
	$(BIN)/course prepare

pdf: $(INSTALLED)
	$(BIN)/course pdf

test: $(INSTALLED)
	$(BIN)/python -m pytest

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/course exercises --check

# Run these two after changing the dependencies in pyproject.toml.
lock:
	$(BIN)/uv pip compile pyproject.toml --extra book --extra lab --extra dev --universal \
		--python-version 3.11 --no-annotate --quiet --custom-compile-command "make lock" \
		-o requirements.txt

wheels: $(INSTALLED)
	$(BIN)/python benchmarks/lock.py

$(INSTALLED): requirements.txt pyproject.toml course_tools/install/build_hook.py
	$(PYTHON) -m course_tools.install.environment
	touch $@
