// Two cores back to back. Nothing can write their registers. The bench drives the memory ports.

module node #(parameter [23:0] NODE = 0) (
    input wire clk,
    input wire rst,
    input wire [73:0] rx,
    output wire [73:0] tx
);
    `include "ttp_core_instance.vh"

    assign {ttp_clk, ttp_rst, ttp_local_mac} = {clk, rst, 24'h98ed5c, NODE};
    assign {ttp_s_axil_awvalid, ttp_s_axil_awaddr, ttp_s_axil_wvalid, ttp_s_axil_wdata} = 0;
    assign {ttp_s_axil_wstrb, ttp_s_axil_bready, ttp_s_axil_arvalid, ttp_s_axil_araddr} = 0;
    assign {ttp_s_axil_rready, ttp_m_axis_event_tready, ttp_mac_down, ttp_s_axis_mac_tuser} = 0;
    assign {ttp_s_axis_vc2_tvalid, ttp_s_axis_vc2_tdata, ttp_s_axis_vc2_tkeep} = 0;
    assign {ttp_s_axis_vc2_tlast, ttp_s_axis_vc2_tdest, ttp_m_axis_vc2_tready} = 0;

    // A MAC pauses for the FCS, the gap and the preamble.
    reg [2:0] gap = 0;
    wire sent = !rst && ttp_m_axis_mac_tvalid && ttp_m_axis_mac_tready;
    always @(posedge clk) gap <= {gap[1:0], sent && ttp_m_axis_mac_tlast};
    assign ttp_m_axis_mac_tready = gap == 0;
    assign tx = {sent, ttp_m_axis_mac_tlast, ttp_m_axis_mac_tkeep, ttp_m_axis_mac_tdata};
    assign {ttp_s_axis_mac_tvalid, ttp_s_axis_mac_tlast, ttp_s_axis_mac_tkeep, ttp_s_axis_mac_tdata} = rx;

    // The models refuse an unknown bit in what they are handed. This covers the rest.
    wire [18:0] handshakes = {
        ttp_s_axi_mem_awready, ttp_s_axi_mem_wready, ttp_s_axi_mem_bvalid, ttp_s_axi_mem_arready,
        ttp_s_axi_mem_rvalid, ttp_m_axi_mem_awvalid, ttp_m_axi_mem_wvalid, ttp_m_axi_mem_bready,
        ttp_m_axi_mem_arvalid, ttp_m_axi_mem_rready, ttp_s_axis_command_tready,
        ttp_m_axis_completion_tvalid, ttp_m_axis_message_tvalid, ttp_m_axis_vc2_tvalid,
        ttp_m_axis_event_tvalid, ttp_irq, ttp_tx_idle
    };
    always @(posedge clk) begin
        if (!rst && ^handshakes === 1'bx) $fatal(1, "%m: unknown handshake %b", handshakes);
        if (sent !== 1'b0 && ^tx === 1'bx) $fatal(1, "%m: unknown bits on the wire %h", tx);
    end
endmodule

module pair;
    reg clk, rst = 1;
    wire [73:0] east, west;
    node #(1) one (clk, rst, west, east);
    node #(2) two (clk, rst, east, west);
endmodule
