// SPDX-License-Identifier: MIT OR Apache-2.0
//
// The ports of the module that you supply: a 25G MAC with its PCS and transceiver. Copy this file,
// and instantiate yours in it.

module user_mac (
    // 100 MHz, running whenever `async_rst` is low.
    input  wire        free_clk,
    input  wire        async_rst,
    // 156.25 MHz, straight from the pins.
    input  wire        refclk_p,
    input  wire        refclk_n,
    input  wire        rx_p,
    input  wire        rx_n,
    output wire        tx_p,
    output wire        tx_n,
    // There is no link. Straight from a register, on any clock.
    output wire        down,

    // 390.625 MHz, or 402.83 MHz with pauses. Hold each reset for the first 16 cycles of its clock.
    output wire        tx_clk,
    output wire        tx_rst,
    // Frames without FCS, the first byte in the low bits.
    input  wire [63:0] tx_tdata,
    input  wire [7:0]  tx_tkeep,
    input  wire        tx_tvalid,
    output wire        tx_tready,
    input  wire        tx_tlast,

    output wire        rx_clk,
    output wire        rx_rst,
    output wire [63:0] rx_tdata,
    output wire [7:0]  rx_tkeep,
    output wire        rx_tvalid,
    output wire        rx_tlast,
    // With `rx_tlast`: the frame is bad.
    output wire        rx_tuser
);
endmodule
