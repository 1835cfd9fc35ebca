// A core that sends and receives packets of one word. Nothing reads its registers or its events.
module node #(
    parameter [23:0] NODE = 1
) (
    input  wire        clk,
    input  wire        rst,

    input  wire [63:0] tx_word,
    input  wire [23:0] tx_to,
    input  wire        tx_valid,
    output wire        tx_ready,

    output wire [63:0] rx_word,
    output wire [23:0] rx_from,
    output wire        rx_valid,
    input  wire        rx_ready,

    // {tvalid, tlast, tkeep, tdata}
    output wire [73:0] to_mac,
    input  wire        mac_ready,
    input  wire [73:0] from_mac
);
    ttp_core core (
        .clk(clk), .rst(rst), .local_mac({24'h98ED5C, NODE}),

        .s_axis_vc0_tdata(tx_word), .s_axis_vc0_tkeep(8'hFF), .s_axis_vc0_tlast(1'b1),
        .s_axis_vc0_tdest(tx_to), .s_axis_vc0_tvalid(tx_valid), .s_axis_vc0_tready(tx_ready),

        .m_axis_vc0_tdata(rx_word), .m_axis_vc0_tid(rx_from),
        .m_axis_vc0_tvalid(rx_valid), .m_axis_vc0_tready(rx_ready),

        .m_axis_mac_tvalid(to_mac[73]), .m_axis_mac_tlast(to_mac[72]), .m_axis_mac_tkeep(to_mac[71:64]),
        .m_axis_mac_tdata(to_mac[63:0]), .m_axis_mac_tready(mac_ready),

        .s_axis_mac_tvalid(from_mac[73]), .s_axis_mac_tlast(from_mac[72]), .s_axis_mac_tkeep(from_mac[71:64]),
        .s_axis_mac_tdata(from_mac[63:0]), .s_axis_mac_tuser(1'b0),

        .mac_down(1'b0), .m_axis_event_tready(1'b1),
        .s_axil_awvalid(1'b0), .s_axil_awaddr(16'd0), .s_axil_wvalid(1'b0), .s_axil_wdata(32'd0),
        .s_axil_wstrb(4'd0), .s_axil_bready(1'b0), .s_axil_arvalid(1'b0), .s_axil_araddr(16'd0),
        .s_axil_rready(1'b0)
    );
endmodule
