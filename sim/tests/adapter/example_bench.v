// A second endpoint sends packets to the AS02MC04 example, and checks that they come back.

`timescale 1ps / 1fs

module bench;
    localparam PACKETS = 12;

    reg osc = 0, clk = 0, rst = 1;
    always #5000 osc = !osc;
    always #2501 clk = !clk;
    initial #300000 rst = 0;

    wire [2:0] leds;
    as02mc04 board (.osc_p(osc), .osc_n(!osc), .leds(leds));

    `include "ttp_endpoint_instance.vh"
    user_mac mac (
        .free_clk(osc), .async_rst(rst), .down(ttp_mac_down),
        .tx_clk(ttp_mac_tx_clk), .tx_rst(ttp_mac_tx_rst), .rx_clk(ttp_mac_rx_clk), .rx_rst(ttp_mac_rx_rst),
        .tx_tdata(ttp_m_axis_mac_tdata), .tx_tkeep(ttp_m_axis_mac_tkeep), .tx_tlast(ttp_m_axis_mac_tlast),
        .tx_tvalid(ttp_m_axis_mac_tvalid), .tx_tready(ttp_m_axis_mac_tready),
        .rx_tdata(ttp_s_axis_mac_tdata), .rx_tkeep(ttp_s_axis_mac_tkeep), .rx_tlast(ttp_s_axis_mac_tlast),
        .rx_tvalid(ttp_s_axis_mac_tvalid), .rx_tuser(ttp_s_axis_mac_tuser)
    );
    assign mac.received = board.u_mac.sent;
    assign board.u_mac.received = mac.sent;
    assign {ttp_clk, ttp_rst, ttp_local_mac} = {clk, rst, 48'h98ED5C_000002};
    assign {ttp_s_axil_awvalid, ttp_s_axil_wvalid, ttp_s_axil_arvalid, ttp_m_axis_event_tready} = 0;

    // `{last, keep, data}` for a beat of a packet.
    function [144:0] beat(input integer vc, packet, place);
        integer left, lane;
        begin
            left = 1024 - (337 * packet + 50 * vc) % 1024 - 16 * place;
            beat = {left <= 16, 144'd0};
            for (lane = 0; lane < 16 && lane < left; lane = lane + 1) begin
                beat[128 + lane] = 1;
                beat[8 * lane +: 8] = vc + 3 * packet + 16 * place + lane;
            end
        end
    endfunction

    function [127:0] mask(input [15:0] keep);
        integer lane;
        for (lane = 0; lane < 16; lane = lane + 1) mask[8 * lane +: 8] = {8{keep[lane]}};
    endfunction

    integer sent [0:2], sent_beats [0:2], echoed [0:2], echoed_beats [0:2];

`define CHANNEL(N) \
    assign {ttp_s_axis_vc``N``_tlast, ttp_s_axis_vc``N``_tkeep, ttp_s_axis_vc``N``_tdata} = beat(N, sent[N], sent_beats[N]); \
    assign ttp_s_axis_vc``N``_tvalid = !rst && sent[N] < PACKETS; \
    assign {ttp_s_axis_vc``N``_tdest, ttp_m_axis_vc``N``_tready} = {24'd1, 1'b1}; \
    always @(posedge clk) begin \
        if (ttp_s_axis_vc``N``_tvalid && ttp_s_axis_vc``N``_tready) begin \
            sent[N] <= sent[N] + ttp_s_axis_vc``N``_tlast; \
            sent_beats[N] <= ttp_s_axis_vc``N``_tlast ? 0 : sent_beats[N] + 1; \
        end \
        if (!rst && ttp_m_axis_vc``N``_tvalid !== 0) begin \
            if ({ttp_m_axis_vc``N``_tlast, ttp_m_axis_vc``N``_tkeep, ttp_m_axis_vc``N``_tdata & mask(ttp_m_axis_vc``N``_tkeep)} \
                !== beat(N, echoed[N], echoed_beats[N])) $display("packet %0d is damaged", echoed[N]); \
            echoed[N] <= echoed[N] + ttp_m_axis_vc``N``_tlast; \
            echoed_beats[N] <= ttp_m_axis_vc``N``_tlast ? 0 : echoed_beats[N] + 1; \
        end \
        if (rst) {sent[N], sent_beats[N], echoed[N], echoed_beats[N]} <= 0; \
    end

    `CHANNEL(0)
    `CHANNEL(1)
    `CHANNEL(2)

    real edge_time;
    initial begin
        #20000000 @(posedge board.clk) edge_time = $realtime;
        @(posedge board.clk) $display("%0.0f MHz", 1e6 / ($realtime - edge_time));
        $display("echoed %0d %0d %0d, leds %b", echoed[0], echoed[1], echoed[2], leds);
        $finish(0);
    end
endmodule
