# `make reproduce` takes PROFILE=quick|standard|full, SEED=N, ONLY="NAME ..." and OUT=DIR.
PROFILE ?= standard
SEED ?= 1
ONLY ?=
OUT ?= .
# `make reproduce-slurm` takes these too. SBATCH holds further options, such as "--time=8:00:00 -c 8".
SHARDS ?= 16
SBATCH ?=

TARGET := $(or $(CARGO_TARGET_DIR),target)
RFLAB := $(TARGET)/release/rflab
CARGO_OPTIONS := --release --locked
RUN_OPTIONS = $(ONLY) --profile $(PROFILE) --seed $(SEED)

.PHONY: reproduce build test verify bench lint-python reproduce-slurm test-slurm test-install test-portable

reproduce: build
	$(RFLAB) reproduce $(RUN_OPTIONS) --out "$(OUT)"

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
	.venv/bin/python benchmarks/run.py $(AREAS)

lint-python: .venv/lint
	cd benchmarks && ../.venv/bin/ruff format --check . && ../.venv/bin/ruff check . && ../.venv/bin/mypy .

.venv/%: benchmarks/requirements-%.txt
	python3 -m venv .venv
	.venv/bin/pip install --quiet --requirement $<
	touch $@

reproduce-slurm: PROFILE = full
reproduce-slurm: build
	SBATCH="$(SBATCH)" scripts/submit-slurm $(RFLAB) "$(OUT)" $(SHARDS) $(RUN_OPTIONS)

test-slurm: build
	scripts/test-slurm $(RFLAB)

test-install:
	scripts/test-install

# Needs QEMU's user mode. This processor has neither AVX nor fused multiply-add.
test-portable: build
	rm -rf $(TARGET)/native $(TARGET)/portable
	$(RFLAB) reproduce $(ONLY) --profile quick --out $(TARGET)/native
	qemu-x86_64 -cpu Nehalem $(RFLAB) reproduce $(ONLY) --profile quick --out $(TARGET)/portable
	$(RFLAB) compare $(TARGET)/native $(TARGET)/portable
