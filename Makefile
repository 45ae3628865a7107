PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint bench messages pango

demo: $(VENV)/.installed pango
	$(BIN)/python examples/demo.py reports

test: lint pango
	$(BIN)/pytest -n auto

lint: $(VENV)/.installed-test node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	npm run --silent lint

bench: $(VENV)/.installed-bench pango
	$(BIN)/python -m benchmarks $(ONLY)

# Babel skips folders whose names start with an underscore, unless it is told which to skip.
messages: $(VENV)/.installed-test
	$(BIN)/pybabel -q extract -F pyproject.toml --ignore-dirs '.*' --add-location file -o messages.pot .
	$(BIN)/pybabel -q update -i messages.pot -d reporter/_messages/locales -w 110 -N --ignore-obsolete --ignore-pot-creation-date
	$(BIN)/python scripts/compile_messages.py

pango: $(VENV)/.installed
	@sh scripts/ensure-pango.sh $(BIN)/python

node_modules/.package-lock.json: package-lock.json
	npm ci --silent --ignore-scripts

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-%: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@
