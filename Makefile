# docs/contributing.md describes each target. `make help` lists them.

PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
CHAPTERS = $(or $(sort $(wildcard chapters/$(ONLY)*.ipynb)),$(error No chapter's name starts with "$(ONLY)". Try ONLY=04))
TORCH := $(if $(TORCH_INDEX),--index-url $(TORCH_INDEX)) $(shell grep '^torch==' requirements.txt)
PYTEST := $(BIN)/python -m pytest
PARALLEL := --numprocesses auto --maxprocesses 4 --dist loadfile

.NOTPARALLEL:
.PHONY: help install book lab pdf test check lint unit notebooks chapters browser benchmark scores system clean

help: ## list the targets
	@sed -n 's/^\([a-z]*\):.*## /\1\t/p' Makefile | expand -t 12

install: $(INSTALLED) ## create .venv with everything; the other targets do this when needed

$(INSTALLED): requirements.txt pyproject.toml
	@test -x $(BIN)/pip || $(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("The book needs Python 3.11 or later. Name one, as in: make install PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --no-deps $(TORCH)
	$(BIN)/python -m pip install --requirement requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	@touch $@

book: install ## build _build/html from the stored outputs
	rm -rf _build/html
	$(BIN)/jupyter-book build . --all --warningiserror --nitpick --keep-going --quiet

lab: install ## open the chapters in JupyterLab
	PATH="$(CURDIR)/$(BIN):$$PATH" jupyter lab $(firstword $(CHAPTERS)) --ServerApp.root_dir=. --allow-root

pdf: book system ## print the whole book to _build/book.pdf
	$(BIN)/python -m tools.print_book _build/html/book/index.html _build/book.pdf

test: system lint unit browser notebooks ## everything: lint, types, unit tests, the book, the notebooks

check: lint system ## the quick part of `make test`
	$(PYTEST) $(PARALLEL) -m "not slow and not browser"

lint: install ## style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

unit: install system ## every test that needs no browser
	$(PYTEST) $(PARALLEL) -m "not browser"

browser: book system ## test the built book and JupyterLab in Chromium
	$(PYTEST) -m browser

notebooks: install ## run the chapters under nbval; SEED=n shifts every seed, ONLY=04 picks one
	RLBOOK_SEED_SHIFT=$(or $(SEED),0) $(PYTEST) --nbval-lax --nbval-current-env --nbval-cell-timeout 1200 $(CHAPTERS)

chapters: install ## run the chapters and store their outputs; ONLY=04 picks one
	$(BIN)/python -m tools.store_outputs $(CHAPTERS)

.venv-peers/.installed: benchmarks/requirements.txt
	test -x .venv-peers/bin/pip || $(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --no-deps $(TORCH)
	.venv-peers/bin/python -m pip install --requirement $<
	@touch $@

benchmark: system .venv-peers/.installed ## time the package beside its peers (Linux only)
	$(BIN)/python benchmarks/peers.py
	$(BIN)/python benchmarks/peers.py --set wide --repeats 1
	taskset -c 0 $(BIN)/python benchmarks/tabular.py
	$(BIN)/python benchmarks/interfaces.py
	$(BIN)/python benchmarks/grading.py

scores: install ## measure the tuned settings again, for the results page
	$(BIN)/python benchmarks/scores.py

system: install ## install Chromium and bubblewrap if they are missing
	@sh tools/install_system.sh

clean: ## delete what was built; .venv stays
	rm -rf _build dist
