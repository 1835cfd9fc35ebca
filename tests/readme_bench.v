// Two copies of the README's instance, whose MACs are a wire. Node 1 sends one beat to node 2.
`define NODE_PORTS \
    input wire clk, rst, tx_valid, \
    output wire tx_ready, rx_valid, \
    output wire [63:0] rx_data, \
    output wire [23:0] rx_from, \
    output wire [73:0] to_mac, \
    input wire [73:0] from_mac

`define NODE_WIRES \
    wire [63:0] tx_data = 64'h0123456789abcdef; \
    wire [7:0] tx_keep = 8'hff; \
    wire tx_last = 1'b1, rx_ready = 1'b1; \
    wire [63:0] m_axis_mac_tdata, s_axis_mac_tdata; \
    wire [7:0] rx_keep, m_axis_mac_tkeep, s_axis_mac_tkeep; \
    wire rx_last, m_axis_mac_tlast, m_axis_mac_tvalid, s_axis_mac_tlast, s_axis_mac_tvalid; \
    assign to_mac = {m_axis_mac_tvalid, m_axis_mac_tlast, m_axis_mac_tkeep, m_axis_mac_tdata}; \
    assign {s_axis_mac_tvalid, s_axis_mac_tlast, s_axis_mac_tkeep, s_axis_mac_tdata} = from_mac;

module first (`NODE_PORTS);
    `NODE_WIRES
    // FIRST
endmodule

module second (`NODE_PORTS);
    `NODE_WIRES
    // SECOND
endmodule

module bench;
    reg clk = 1'b0, sent = 1'b0;
    integer cycle = 0;
    wire rst = cycle < 16;
    wire offers = cycle > 500 && !sent;
    wire tx_ready, rx_valid;
    wire [63:0] rx_data;
    wire [23:0] rx_from;
    wire [73:0] there, back;

    first u_first (.clk(clk), .rst(rst), .tx_valid(offers), .tx_ready(tx_ready), .to_mac(there), .from_mac(back));
    second u_second (
        .clk(clk), .rst(rst), .tx_valid(1'b0), .to_mac(back), .from_mac(there),
        .rx_valid(rx_valid), .rx_data(rx_data), .rx_from(rx_from)
    );

    always #1 clk = !clk;
    always @(posedge clk) begin
        cycle <= cycle + 1;
        if (offers && tx_ready) sent <= 1'b1;
        if (!rst && rx_valid) $display("node 2 got %h from %h", rx_data, rx_from);
        if (cycle == 800) $finish;
    end
endmodule
