# The short max_frame_age is only so that the simulation is short.
run:
	ttpgen generate --set vcs=1 --set max_frame_age=1us -o build/core
	ttpgen generate --set top=mac --set name=peer -o build/mac
	python3 soc.py
	iverilog -g2005 -s bench -I build/core -o build/bench bench.v build/gateware/sim.v build/*/rtl/*.v
	vvp build/bench
