PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install demo test lint openapi constraints

install: $(INSTALLED)

demo: $(INSTALLED)
	$(BIN)/geosearch demo

test: $(INSTALLED)
	$(BIN)/pytest

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

openapi: $(INSTALLED)
	$(BIN)/python -m geosearch.api.openapi > openapi/openapi.json

# Resolves in an empty environment, so that nothing installed by hand gets pinned.
constraints:
	@set -e; clean=$$(mktemp -d); trap 'rm -rf "$$clean"' EXIT; \
	scripts/create-venv $(PYTHON) "$$clean"; \
	"$$clean/bin/pip" install --quiet --editable '.[dev]'; \
	pins=$$("$$clean/bin/pip" list --format freeze --exclude geosearch --exclude pip --exclude setuptools); \
	printf '%s\n' '# Written by `make constraints`.' "$$pins" > constraints.txt

$(INSTALLED): pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

$(BIN)/pip:
	@scripts/create-venv $(PYTHON) .venv
