// The SoC meets a bare core behind ttpgen's own MAC. The two MACs are joined at XGMII.
`timescale 1ns / 1ps
module bench;
    localparam PACKETS = 24;
    // Where soc.py puts the core, and two of the addresses in ttp_core.h.
    localparam REGISTERS = 32'h3000_0000, MAGIC = 16'h0000, RX_PAYLOADS = 16'h201C;

    reg clk = 0, rst = 1;
    always #3.2 clk = !clk;

    wire [63:0] there, back;
    wire [7:0] there_control, back_control;
    reg [31:0] address = 0;
    reg reading = 0;
    wire [31:0] value;
    wire answered;
    sim soc (
        .clk(clk), .rst(rst),
        .xgmii_rx_data(there), .xgmii_rx_ctl(there_control), .xgmii_tx_data(back), .xgmii_tx_ctl(back_control),
        .wb_adr(address[31:2]), .wb_cyc(reading), .wb_stb(reading), .wb_we(1'b0), .wb_sel(4'hF),
        .wb_dat_w(32'd0), .wb_cti(3'd0), .wb_bte(2'd0), .wb_dat_r(value), .wb_ack(answered)
    );

    `include "ttp_core_instance.vh"
    assign {ttp_clk, ttp_rst, ttp_local_mac} = {clk, rst, 48'h98ED5C_000001};
    assign {ttp_s_axil_awvalid, ttp_s_axil_awaddr, ttp_s_axil_wvalid, ttp_s_axil_wdata, ttp_s_axil_wstrb} = 0;
    assign {ttp_s_axil_bready, ttp_s_axil_arvalid, ttp_s_axil_araddr, ttp_s_axil_rready} = 0;
    assign {ttp_mac_down, ttp_m_axis_event_tready} = 0;
    peer_mac mac (
        .clk(clk), .rst(rst), .rx_clk(clk), .rx_rst(rst),
        .s_axis_tx_tdata(ttp_m_axis_mac_tdata), .s_axis_tx_tkeep(ttp_m_axis_mac_tkeep), .s_axis_tx_tuser(1'b0),
        .s_axis_tx_tlast(ttp_m_axis_mac_tlast), .s_axis_tx_tvalid(ttp_m_axis_mac_tvalid), .s_axis_tx_tready(ttp_m_axis_mac_tready),
        .m_axis_rx_tdata(ttp_s_axis_mac_tdata), .m_axis_rx_tkeep(ttp_s_axis_mac_tkeep), .m_axis_rx_tuser(ttp_s_axis_mac_tuser),
        .m_axis_rx_tlast(ttp_s_axis_mac_tlast), .m_axis_rx_tvalid(ttp_s_axis_mac_tvalid),
        .ue_tx_numbered(1'b0), .ue_tx_seq(20'd0), .ue_tx_poisoned(1'b0), .ue_tx_set(56'd0), .ue_tx_set_valid(1'b0),
        .xgmii_txd(there), .xgmii_txc(there_control), .xgmii_rxd(back), .xgmii_rxc(back_control)
    );

    // Packets of 1 to 8 bytes, so that frames end in every byte lane: {tkeep, tdata}.
    function [71:0] packet(input integer number);
        begin
            packet[71:64] = 8'hFF >> number % 8;
            packet[63:0] = 64'h0123456789ABCDEF * (number + 1) >> 8 * (number % 8);
        end
    endfunction

    integer sent = 0, received = 0;
    wire [63:0] kept = ~64'd0 >> 8 * (received % 8);
    assign {ttp_s_axis_vc0_tkeep, ttp_s_axis_vc0_tdata} = packet(sent);
    assign {ttp_s_axis_vc0_tvalid, ttp_s_axis_vc0_tlast, ttp_s_axis_vc0_tdest} = {!rst && sent < PACKETS, 1'b1, 24'd2};
    assign ttp_m_axis_vc0_tready = 1;
    always @(posedge clk) if (!rst) begin
        sent <= sent + (ttp_s_axis_vc0_tvalid && ttp_s_axis_vc0_tready);
        received <= received + ttp_m_axis_vc0_tvalid;
        if (ttp_m_axis_vc0_tvalid && {ttp_m_axis_vc0_tkeep, ttp_m_axis_vc0_tdata & kept} !== packet(received))
            $fatal(1, "FAIL: packet %0d came back as %h", received, ttp_m_axis_vc0_tdata);
    end

    task check(input [15:0] register, input [31:0] expected);
        begin
            @(negedge clk) {reading, address} = {1'b1, REGISTERS + register};
            while (answered !== 1'b1) @(negedge clk);
            if (value !== expected) $fatal(1, "FAIL: register %h is %h", register, value);
            @(negedge clk) reading = 0;
        end
    endtask

    initial begin
        repeat (20) @(negedge clk);
        rst = 0;
        check(MAGIC, "TTPG");
        wait (received == PACKETS);
        check(RX_PAYLOADS, PACKETS);
        $display("PASS: the SoC returned %0d packets, and counted them", PACKETS);
        $finish;
    end
    initial #100_000 $fatal(1, "FAIL: out of time, after %0d packets", received);
endmodule
