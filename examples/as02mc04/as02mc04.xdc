# SPDX-License-Identifier: MIT OR Apache-2.0
# Pins and clocks of the AS02MC04. README.md says which of them are in doubt.

# The 100 MHz oscillator.
set_property PACKAGE_PIN E18 [get_ports osc_p]
set_property PACKAGE_PIN D18 [get_ports osc_n]
set_property IOSTANDARD LVDS [get_ports osc_?]
create_clock -name osc -period 10.000 [get_ports osc_p]

# The first SFP28 cage, on channel 3 of quad 227, and its 156.25 MHz reference.
set_property PACKAGE_PIN K7 [get_ports sfp_refclk_p]
set_property PACKAGE_PIN K6 [get_ports sfp_refclk_n]
set_property PACKAGE_PIN A4 [get_ports sfp_rx_p]
set_property PACKAGE_PIN A3 [get_ports sfp_rx_n]
set_property PACKAGE_PIN B7 [get_ports sfp_tx_p]
set_property PACKAGE_PIN B6 [get_ports sfp_tx_n]
create_clock -name sfp_refclk -period 6.400 [get_ports sfp_refclk_p]

set_property PACKAGE_PIN B11 [get_ports {leds[0]}]
set_property PACKAGE_PIN C11 [get_ports {leds[1]}]
set_property PACKAGE_PIN A10 [get_ports {leds[2]}]
set_property IOSTANDARD LVCMOS33 [get_ports {leds[*]}]
set_false_path -to [get_ports {leds[*]}]

set_false_path -to [get_pins {unlocked_q_reg[0]/D}]

set_property CONFIG_VOLTAGE 1.8 [current_design]
set_property CFGBVS GND [current_design]
# The card is made for a server's airflow.
set_property BITSTREAM.CONFIG.OVERTEMPSHUTDOWN ENABLE [current_design]
