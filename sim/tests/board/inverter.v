// A user's service: returns each packet with every bit inverted.
module inverter (
    input wire clk,
    input wire rst,
    input wire [127:0] s_axis_vc0_tdata,
    input wire [15:0] s_axis_vc0_tkeep,
    input wire s_axis_vc0_tvalid,
    output wire s_axis_vc0_tready,
    input wire s_axis_vc0_tlast,
    input wire [23:0] s_axis_vc0_tid,
    input wire [1:0] s_axis_vc0_tuser,
    output wire [127:0] m_axis_vc0_tdata,
    output wire [15:0] m_axis_vc0_tkeep,
    output wire m_axis_vc0_tvalid,
    input wire m_axis_vc0_tready,
    output wire m_axis_vc0_tlast,
    output wire [23:0] m_axis_vc0_tdest
);
    assign m_axis_vc0_tdata = ~s_axis_vc0_tdata;
    assign m_axis_vc0_tkeep = s_axis_vc0_tkeep;
    assign m_axis_vc0_tvalid = s_axis_vc0_tvalid;
    assign m_axis_vc0_tlast = s_axis_vc0_tlast;
    assign m_axis_vc0_tdest = s_axis_vc0_tid;
    assign s_axis_vc0_tready = m_axis_vc0_tready;
endmodule
