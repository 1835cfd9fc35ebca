# SPDX-License-Identifier: MIT OR Apache-2.0
# Builds as02mc04.bit in the current folder, and fails if it misses timing.

if {[llength $argv] < 2} {
    error "usage: vivado -mode batch -source build.tcl -tclargs BUNDLE MAC_FILE..."
}
set mac_files [lassign $argv bundle]
set example [file dirname [file normalize [info script]]]
set file_list [file join $bundle ttp_endpoint.f]
if {![file exists $file_list]} {
    error "$file_list is missing: run `ttpgen generate --preset 25g -o $bundle`"
}

create_project -in_memory -part xcku3p-ffvb676-1-e

set channel [open $file_list]
foreach source [split [string trim [read $channel]] \n] {
    read_verilog [list [file join $bundle $source]]
}
close $channel
read_verilog [list [file join $example as02mc04.v]]
read_xdc [list [file join $example as02mc04.xdc]]

foreach source $mac_files {
    switch -- [file extension $source] {
        .v { read_verilog [list $source] }
        .sv { read_verilog -sv [list $source] }
        .vhd - .vhdl { read_vhdl [list $source] }
        .xdc { read_xdc [list $source] }
        .xci { read_ip [list $source] }
        .tcl { source $source }
        default { error "cannot read $source: give .v, .sv, .vhd, .xdc, .xci or .tcl files" }
    }
}
foreach ip [get_ips -quiet] {
    synth_ip $ip
}

synth_design -top as02mc04
# Only now are the transceiver's clocks known.
read_xdc [list [file join $bundle ttp_endpoint.xdc]]
opt_design
place_design
phys_opt_design
route_design

report_utilization -file utilization.txt
report_timing_summary -file timing.txt
report_cdc -details -file crossings.txt
foreach check {-setup -hold} {
    set worst [get_timing_paths $check]
    if {[get_property SLACK $worst] < 0} {
        error "timing is missed at [get_property ENDPOINT_PIN $worst]: see timing.txt"
    }
}
write_bitstream -force as02mc04.bit
