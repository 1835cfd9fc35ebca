// SPDX-License-Identifier: MIT OR Apache-2.0
//
// A 25G echo node on the first SFP28 port of the AS02MC04: the `25g` preset around your MAC.

`default_nettype none

module as02mc04 #(
    parameter [47:0] LOCAL_MAC = 48'h98ED5C_000001
) (
    input  wire       osc_p,
    input  wire       osc_n,
    input  wire       sfp_refclk_p,
    input  wire       sfp_refclk_n,
    input  wire       sfp_rx_p,
    input  wire       sfp_rx_n,
    output wire       sfp_tx_p,
    output wire       sfp_tx_n,
    // 0: the clocks run. 1: the MAC has a link. 2: packets await acknowledgement.
    output wire [2:0] leds
);

    // 200 MHz for the core, and 100 MHz for the MAC's reset sequence.
    wire osc, feedback, locked, unbuffered_clk, unbuffered_free_clk, clk, free_clk;

    IBUFDS u_osc (.I(osc_p), .IB(osc_n), .O(osc));

    MMCME4_BASE #(
        .CLKIN1_PERIOD    (10.0),
        .DIVCLK_DIVIDE    (1),
        .CLKFBOUT_MULT_F  (12.0),
        .CLKOUT0_DIVIDE_F (6.0),
        .CLKOUT1_DIVIDE   (12)
    ) u_mmcm (
        .CLKIN1   (osc),
        .CLKFBOUT (feedback),
        .CLKFBIN  (feedback),
        .CLKOUT0  (unbuffered_clk),
        .CLKOUT1  (unbuffered_free_clk),
        .LOCKED   (locked),
        .RST      (1'b0),
        .PWRDWN   (1'b0)
    );

    BUFG u_clk (.I(unbuffered_clk), .O(clk));
    BUFG u_free_clk (.I(unbuffered_free_clk), .O(free_clk));

    // Reset ends 16 cycles after the clock has locked.
    (* ASYNC_REG = "TRUE" *) reg [1:0] unlocked_q = 2'b11;
    reg [15:0] reset_q = 16'hFFFF;
    wire       rst = reset_q[15];

    always @(posedge clk) begin
        unlocked_q <= {unlocked_q[0], !locked};
        reset_q <= unlocked_q[1] ? 16'hFFFF : reset_q << 1;
    end

    wire        tx_clk, tx_rst, tx_valid, tx_ready, tx_last;
    wire        rx_clk, rx_rst, rx_valid, rx_last, rx_bad;
    wire [63:0] tx_data, rx_data;
    wire [7:0]  tx_keep, rx_keep;
    wire        mac_down;

    user_mac u_mac (
        .free_clk  (free_clk),
        .async_rst (!locked),
        .refclk_p  (sfp_refclk_p),
        .refclk_n  (sfp_refclk_n),
        .rx_p      (sfp_rx_p),
        .rx_n      (sfp_rx_n),
        .tx_p      (sfp_tx_p),
        .tx_n      (sfp_tx_n),
        .down      (mac_down),
        .tx_clk    (tx_clk),
        .tx_rst    (tx_rst),
        .tx_tdata  (tx_data),
        .tx_tkeep  (tx_keep),
        .tx_tvalid (tx_valid),
        .tx_tready (tx_ready),
        .tx_tlast  (tx_last),
        .rx_clk    (rx_clk),
        .rx_rst    (rx_rst),
        .rx_tdata  (rx_data),
        .rx_tkeep  (rx_keep),
        .rx_tvalid (rx_valid),
        .rx_tlast  (rx_last),
        .rx_tuser  (rx_bad)
    );

    // Each piece goes back to its sender, on its VC. Put your own logic here.
    wire [127:0] echo_data [0:2];
    wire [15:0]  echo_keep [0:2];
    wire [23:0]  echo_node [0:2];
    wire [2:0]   echo_valid, echo_ready, echo_last, tx_idle;

    ttp_endpoint u_ttp (
        .clk       (clk),
        .rst       (rst),
        .local_mac (LOCAL_MAC),
        .tx_idle   (tx_idle),
        .mac_down  (mac_down),

        .s_axis_vc0_tdata  (echo_data[0]),
        .s_axis_vc0_tkeep  (echo_keep[0]),
        .s_axis_vc0_tvalid (echo_valid[0]),
        .s_axis_vc0_tready (echo_ready[0]),
        .s_axis_vc0_tlast  (echo_last[0]),
        .s_axis_vc0_tdest  (echo_node[0]),
        .m_axis_vc0_tdata  (echo_data[0]),
        .m_axis_vc0_tkeep  (echo_keep[0]),
        .m_axis_vc0_tvalid (echo_valid[0]),
        .m_axis_vc0_tready (echo_ready[0]),
        .m_axis_vc0_tlast  (echo_last[0]),
        .m_axis_vc0_tid    (echo_node[0]),
        .m_axis_vc0_tuser  (),

        .s_axis_vc1_tdata  (echo_data[1]),
        .s_axis_vc1_tkeep  (echo_keep[1]),
        .s_axis_vc1_tvalid (echo_valid[1]),
        .s_axis_vc1_tready (echo_ready[1]),
        .s_axis_vc1_tlast  (echo_last[1]),
        .s_axis_vc1_tdest  (echo_node[1]),
        .m_axis_vc1_tdata  (echo_data[1]),
        .m_axis_vc1_tkeep  (echo_keep[1]),
        .m_axis_vc1_tvalid (echo_valid[1]),
        .m_axis_vc1_tready (echo_ready[1]),
        .m_axis_vc1_tlast  (echo_last[1]),
        .m_axis_vc1_tid    (echo_node[1]),
        .m_axis_vc1_tuser  (),

        .s_axis_vc2_tdata  (echo_data[2]),
        .s_axis_vc2_tkeep  (echo_keep[2]),
        .s_axis_vc2_tvalid (echo_valid[2]),
        .s_axis_vc2_tready (echo_ready[2]),
        .s_axis_vc2_tlast  (echo_last[2]),
        .s_axis_vc2_tdest  (echo_node[2]),
        .m_axis_vc2_tdata  (echo_data[2]),
        .m_axis_vc2_tkeep  (echo_keep[2]),
        .m_axis_vc2_tvalid (echo_valid[2]),
        .m_axis_vc2_tready (echo_ready[2]),
        .m_axis_vc2_tlast  (echo_last[2]),
        .m_axis_vc2_tid    (echo_node[2]),
        .m_axis_vc2_tuser  (),

        .mac_tx_clk        (tx_clk),
        .mac_tx_rst        (tx_rst),
        .m_axis_mac_tdata  (tx_data),
        .m_axis_mac_tkeep  (tx_keep),
        .m_axis_mac_tvalid (tx_valid),
        .m_axis_mac_tready (tx_ready),
        .m_axis_mac_tlast  (tx_last),
        .mac_rx_clk        (rx_clk),
        .mac_rx_rst        (rx_rst),
        .s_axis_mac_tdata  (rx_data),
        .s_axis_mac_tkeep  (rx_keep),
        .s_axis_mac_tvalid (rx_valid),
        .s_axis_mac_tlast  (rx_last),
        .s_axis_mac_tuser  (rx_bad),

        // The registers and the events are not used.
        .s_axil_awaddr(16'd0), .s_axil_awvalid(1'b0), .s_axil_awready(),
        .s_axil_wdata(32'd0), .s_axil_wstrb(4'd0), .s_axil_wvalid(1'b0), .s_axil_wready(),
        .s_axil_bresp(), .s_axil_bvalid(), .s_axil_bready(1'b0),
        .s_axil_araddr(16'd0), .s_axil_arvalid(1'b0), .s_axil_arready(),
        .s_axil_rdata(), .s_axil_rresp(), .s_axil_rvalid(), .s_axil_rready(1'b0),
        .m_axis_event_tdata(), .m_axis_event_tvalid(), .m_axis_event_tready(1'b1), .irq()
    );

    assign leds = {!(&tx_idle), !mac_down, !rst};

endmodule

`default_nettype wire
