// Stand-ins for what the AS02MC04 example takes from others.

`timescale 1ps / 1fs

module IBUFDS (input wire I, input wire IB, output wire O);
    assign O = I && !IB;
endmodule

module BUFG (input wire I, output wire O);
    assign O = I;
endmodule

// Measures its input, and locks only if its parameters suit that.
module MMCME4_BASE #(
    parameter real CLKIN1_PERIOD = 0, CLKFBOUT_MULT_F = 0, CLKOUT0_DIVIDE_F = 0,
    parameter DIVCLK_DIVIDE = 1, CLKOUT1_DIVIDE = 1
) (
    input wire CLKIN1, CLKFBIN, RST, PWRDWN,
    output reg CLKFBOUT = 0, CLKOUT0 = 0, CLKOUT1 = 0, LOCKED = 0
);
    real period, vco;

    initial begin
        @(posedge CLKIN1) period = $realtime;
        @(posedge CLKIN1) period = $realtime - period;
        vco = period * DIVCLK_DIVIDE / CLKFBOUT_MULT_F;
        fork
            forever #(vco * CLKOUT0_DIVIDE_F / 2) CLKOUT0 = !CLKOUT0;
            forever #(vco * CLKOUT1_DIVIDE / 2) CLKOUT1 = !CLKOUT1;
            // The oscillator runs from 800 to 1600 MHz.
            #100000 LOCKED = period == 1000 * CLKIN1_PERIOD && vco >= 625 && vco <= 1250 && !RST && !PWRDWN;
        join
    end
endmodule

// A MAC whose line carries beats: the bench joins each `sent` to the other's `received`. Its clock
// starts late, and it rests for one cycle in `REST_EVERY`.
module user_mac (
    input wire free_clk, async_rst, refclk_p, refclk_n, rx_p, rx_n,
    output wire tx_p, tx_n,
    output reg down = 1,
    output reg tx_clk = 0, tx_rst = 1,
    input wire [63:0] tx_tdata,
    input wire [7:0] tx_tkeep,
    input wire tx_tvalid, tx_tlast,
    output wire tx_tready, rx_clk,
    output reg rx_rst = 1,
    output reg [63:0] rx_tdata,
    output reg [7:0] rx_tkeep,
    output reg rx_tvalid = 0, rx_tlast, rx_tuser = 0
);
    wire [74:0] sent = {tx_clk, tx_tvalid && tx_tready, tx_tlast, tx_tkeep, tx_tdata};
    wire [74:0] received;
    integer tx_cycle = 0, rx_cycle = 0, gap = 0;
    reg mid_frame = 0;

    initial begin
        wait (async_rst === 0) repeat (10) @(posedge free_clk);
        forever #(500000 / `MAC_MHZ) tx_clk = !tx_clk;
    end

    assign tx_tready = !tx_rst && gap == 0 && tx_cycle % `REST_EVERY != 0;
    always @(posedge tx_clk) begin
        tx_cycle <= tx_cycle + 1;
        tx_rst <= tx_cycle < 15;
        if (gap > 0) gap <= gap - 1;
        if (!tx_rst && (^tx_tvalid === 1'bx || (mid_frame && !tx_tvalid))) $display("underrun");
        if (tx_tvalid && tx_tready) begin
            mid_frame <= !tx_tlast;
            if (tx_tlast) gap <= 3;
        end
    end

    assign rx_clk = !received[74];
    always @(posedge rx_clk) begin
        if (tx_cycle > 0) rx_cycle <= rx_cycle + 1;
        rx_rst <= rx_cycle < 15;
        down <= rx_cycle < 100;
        {rx_tvalid, rx_tlast, rx_tkeep, rx_tdata} <= received[73:0];
    end
endmodule
