# make             install missing tools, generate the default core, move a file through two of them
# make bitstream   build the image for BOARD, with the address NODE and the keys in SET
# make load        program BOARD with it; FLASH=1 makes it last
# make bitstreams  build the image for every board
# make test        run the tests
# make test-slow   run the tests that take minutes each, but for those with a word of SKIP in their name
# make lint        rustfmt, clippy and ruff
# make package     check that every crate builds from its package
# make bench       measure the simulated core and the host against their goals
# make synth       route the 10g-ecp5 preset and the MAC with its PCS, and hold them to their goals
# make synth-link  the same for 10g-ecp5 with LLR and CBFC
# make synth-memory  and with remote memory, which takes 20 to 45 minutes a seed
# make tools       only install what is missing
# make clean       remove what was built, but keep the tools

CARGO ?= cargo
CARGO_TARGET_DIR ?= target
export TTPGEN_TOOLS ?= $(CURDIR)/.tools

TTPGEN := $(CARGO_TARGET_DIR)/release/ttpgen
# The file that `make` sends: any will do, and this one is sure to be there.
FILE ?= $(TTPGEN)
SEEDS ?= 3
BOARD ?= ecpix5
NODE ?= 1
RUFF := $(TTPGEN_TOOLS)/venv/bin/ruff

.PHONY: demo bitstream bitstreams load test test-slow test-tools lint package bench synth synth-link synth-memory tools ttpgen compiler loader iproute tcl clean
.NOTPARALLEL:

demo: tools
	$(TTPGEN) generate -o build/core
	$(TTPGEN) sim transfer "$(FILE)" -o build/received --loss 0.01 --seed 1
	cmp "$(FILE)" build/received
	@echo "The file arrived intact. The core is in build/core: start with its README.md."

bitstream: tools
	$(TTPGEN) build --board "$(BOARD)" --node "$(NODE)" $(foreach key,$(SET),--set "$(key)")

bitstreams: tools
	for board in $(basename $(notdir $(wildcard constraints/*.toml))); do \
		$(TTPGEN) build --board $$board || exit; \
	done

load: ttpgen loader
	$(TTPGEN) load --board "$(BOARD)" $(if $(filter-out 0,$(FLASH)),--flash)

test: test-tools
	$(CARGO) test --locked --workspace

# The larger model check takes too long even for this.
test-slow: test-tools loader
	$(CARGO) test --locked --workspace --tests -- --ignored $(addprefix --skip ,larger_budgets $(SKIP))

# The tests use the debug build, so it also serves to look for the tools.
test-tools: compiler iproute tcl
	$(CARGO) test --locked --workspace --no-run
	scripts/install-tools "$(CARGO_TARGET_DIR)/debug/ttpgen"

lint: compiler
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --workspace --all-targets -- -D warnings
	@test -x "$(RUFF)" || scripts/install-from-pypi ruff==0.17.8
	"$(RUFF)" format --no-cache --check sim/tests
	"$(RUFF)" check --no-cache sim/tests

# In a new folder each time, or cargo would build against the crates that it packaged last time.
package: compiler
	dir=$$(mktemp -d) && trap 'rm -rf "$$dir"' EXIT && \
		$(CARGO) package --locked --workspace --allow-dirty --target-dir "$$dir"

bench: tools iproute
	$(TTPGEN) bench

synth: tools
	$(TTPGEN) synth --preset 10g-ecp5 --seeds $(SEEDS) --require-timing --max-luts 12000 -o build/synth
	$(TTPGEN) synth --set top=mac_pcs --seeds $(SEEDS) --require-timing -o build/synth-mac

synth-link: tools
	$(TTPGEN) synth --preset 10g-ecp5 --set link.llr=true --set link.cbfc=true --seeds $(SEEDS) --require-timing -o build/synth-link

synth-memory: tools
	$(TTPGEN) synth --preset 10g-ecp5 --set memory.enabled=true --seeds $(SEEDS) --require-timing -o build/synth-memory

tools: ttpgen
	scripts/install-tools "$(TTPGEN)"

ttpgen: compiler
	$(CARGO) build --locked --release

compiler:
	@command -v g++ >/dev/null || scripts/install-packages g++

loader:
	@command -v openFPGALoader >/dev/null || scripts/install-packages openfpgaloader

iproute:
	@PATH="$$PATH:/usr/sbin:/sbin" command -v ip >/dev/null || scripts/install-packages iproute2

tcl:
	@command -v tclsh >/dev/null || scripts/install-packages tcl

clean:
	$(CARGO) clean
	rm -rf build
