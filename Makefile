# `make demo` and `make test` each work on a fresh clone: they set up .venv and an OpenCL device first.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint device

demo: .venv/installed device
	$(BIN)/python examples/shadertoy --output build/demo.png

test: .venv/installed-dev device
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32
	$(BIN)/mypy --platform darwin
	$(BIN)/mypy examples/shadertoy
	$(BIN)/lint-imports

device: .venv/installed
	@sh scripts/ensure-device.sh $(BIN)/webcl

# moderngl has no wheel for some systems, and needs a C++ compiler there. Everything but GL works without it.
.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e ".[gl]" || $(BIN)/pip install --quiet -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet -e ".[dev]"
	touch $@
