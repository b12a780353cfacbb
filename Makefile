PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: serve book lab lecture pdf test lint lock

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

# Run this after changing the dependencies in pyproject.toml.
lock:
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-annotate --quiet --custom-compile-command "make lock" -o requirements.txt

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else \
		"The course needs Python 3.11 or later. Name one: make PYTHON=python3.12 ...")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps -e .
	touch $@
