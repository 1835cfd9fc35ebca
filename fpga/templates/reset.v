// Turns a request from anywhere, however short, into a synchronous reset of more than 16 cycles.
// A request that comes while the clock is stopped waits for it. Power-up is a request too.
`default_nettype none

module {{ name }}_board_reset (
    input wire clk,
    input wire request,
    output reg rst = 1'b1
);
    reg [1:0] caught_q = 2'b11;
    always @(posedge clk or posedge request) begin
        if (request) caught_q <= 2'b11;
        else caught_q <= {caught_q[0], 1'b0};
    end

    // caught_q rises at any time, so it passes a synchroniser too.
    reg [1:0] seen_q = 2'b11;
    reg [4:0] cycles_q = 5'd0;
    always @(posedge clk) begin
        seen_q <= {seen_q[0], caught_q[1]};
        if (seen_q[1]) cycles_q <= 5'd0;
        else if (!cycles_q[4]) cycles_q <= cycles_q + 5'd1;
        rst <= !cycles_q[4];
    end
endmodule

`default_nettype wire

