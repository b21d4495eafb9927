PYTHON ?= python3
BIN := .venv/bin
# A process for each core, up to four, with one thread each.
PYTEST := OMP_NUM_THREADS=1 "$(CURDIR)/$(BIN)/pytest" -n auto --maxprocesses 4 --dist worksteal

.PHONY: run test quick core install lint

run: install
	$(BIN)/s3e $(ARGS)

test: .venv/installed-dev
	$(PYTEST) $(ARGS)

quick: .venv/installed-dev
	$(PYTEST) -m 'not (slow or browser or hub or gpu)' $(ARGS)

# The core's tests, on a copy of the project from which Review is deleted.
core: .venv/installed-dev
	copy=$$(mktemp -d) && trap 'rm -rf "$$copy"' EXIT && \
	git ls-files -co --exclude-standard | grep -v '/review/' | tar -cf - -T - | tar -xf - -C "$$copy" && \
	cd "$$copy" && PYTHONPATH="$$copy" $(PYTEST) $(ARGS)

install: .venv/installed

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e '.[dev]'
	touch .venv/installed $@
