//! ttpgen's flow through Yosys and nextpnr.
