# `make reproduce` takes PROFILE=quick|standard|full, SEED=N, ONLY="NAME ...", OUT=DIR and FORCE=1.
PROFILE ?= standard
SEED ?= 1
ONLY ?=
OUT ?= .
FORCE ?=
# `make reproduce-slurm` takes these too. SBATCH holds further options, such as "--time=8:00:00 -c 8".
SHARDS ?= 16
SBATCH ?=
export SBATCH

# A path as one word of the shell, whatever it holds.
quoted = '$(subst ','\'',$1)'
# zsh and dash leave the ~ of OUT=~/run as it is.
FOLDER = $(call quoted,$(if $(filter ~ ~/%,$(firstword $(OUT))),$(HOME)$(patsubst ~%,%,$(OUT)),$(OUT)))
# Cargo's own answer heeds CARGO_TARGET_DIR and build.target-dir.
TARGET_DIR = $(shell cargo metadata --no-deps --format-version 1 | sed -n 's/.*"target_directory":"\([^"]*\)".*/\1/p')
TARGET = $(call quoted,$(or $(TARGET_DIR),$(error cargo metadata names no target folder)))
RFLAB = $(TARGET)/release/rflab
CARGO_OPTIONS := --release --locked
RUN_OPTIONS = $(ONLY) --profile $(PROFILE) --seed $(SEED) $(if $(FORCE),--force)

.PHONY: reproduce build test verify bench lint-python reproduce-slurm test-slurm test-install test-portable

reproduce: build
	$(RFLAB) reproduce $(RUN_OPTIONS) --out $(FOLDER)

build:
	cargo build $(CARGO_OPTIONS) --package rflab

test: build
	cargo fmt --version && cargo clippy --version || rustup component add rustfmt clippy
	cargo fmt --all --check
	cargo clippy $(CARGO_OPTIONS) --workspace --all-targets -- --deny warnings
	RUSTDOCFLAGS="--deny warnings" cargo doc $(CARGO_OPTIONS) --workspace --lib --no-deps
	cargo test $(CARGO_OPTIONS) --workspace
	rm -rf $(TARGET)/quick
	$(RFLAB) reproduce --profile quick --seed $(SEED) --out $(TARGET)/quick

verify: build
	rm -rf $(TARGET)/verify
	$(RFLAB) reproduce $(RUN_OPTIONS) --out $(TARGET)/verify
	$(RFLAB) compare . $(TARGET)/verify $(if $(ONLY),--only $(ONLY))

# AREAS="solver regression" times some areas alone.
bench: .venv/peers
	cargo build $(CARGO_OPTIONS) --workspace --bins --examples
	CARGO_TARGET_DIR=$(TARGET) .venv/bin/python benchmarks/run.py $(AREAS)

lint-python: .venv/lint
	cd benchmarks && ../.venv/bin/ruff format --check . && ../.venv/bin/ruff check . && ../.venv/bin/mypy .

.venv/%: benchmarks/requirements-%.txt
	python3 -m venv .venv
	.venv/bin/pip install --quiet --requirement $<
	touch $@

reproduce-slurm: PROFILE = full
reproduce-slurm: build
	scripts/submit-slurm $(RFLAB) $(FOLDER) $(SHARDS) $(RUN_OPTIONS)

test-slurm: build
	scripts/test-slurm $(RFLAB) $(ONLY)

test-install:
	scripts/test-install

# Needs QEMU's user mode. This processor has neither AVX nor fused multiply-add.
test-portable: build
	rm -rf $(TARGET)/native $(TARGET)/portable
	$(RFLAB) reproduce $(ONLY) --profile quick --out $(TARGET)/native
	qemu-x86_64 -cpu Nehalem $(RFLAB) reproduce $(ONLY) --profile quick --out $(TARGET)/portable
	$(RFLAB) compare $(TARGET)/native $(TARGET)/portable
