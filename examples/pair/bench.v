// Node 1 asks and node 2 adds, over a cable that loses frames.
module bench;
    reg clk = 1'b0;
    integer cycle = 0;
    wire rst = cycle < 16;
    always #1 clk = !clk;

    wire [63:0] number, answer, addend, total;
    wire [23:0] from, to;
    wire number_valid, number_ready, answer_valid, addend_valid, addend_ready, total_valid, total_ready;
    wire [73:0] one_out, one_in, two_out, two_in;
    wire one_ready, two_ready, done, wrong;

    asker asker (clk, rst, number, number_valid, number_ready, answer, answer_valid, done, wrong);
    node #(1) one (
        .clk(clk), .rst(rst),
        .tx_word(number), .tx_to(24'd2), .tx_valid(number_valid), .tx_ready(number_ready),
        .rx_word(answer), .rx_from(), .rx_valid(answer_valid), .rx_ready(1'b1),
        .to_mac(one_out), .mac_ready(one_ready), .from_mac(one_in)
    );
    lossy_cable there (clk, rst, one_out, one_ready, two_in);
    lossy_cable back (clk, rst, two_out, two_ready, one_in);
    node #(2) two (
        .clk(clk), .rst(rst),
        .tx_word(total), .tx_to(to), .tx_valid(total_valid), .tx_ready(total_ready),
        .rx_word(addend), .rx_from(from), .rx_valid(addend_valid), .rx_ready(addend_ready),
        .to_mac(two_out), .mac_ready(two_ready), .from_mac(two_in)
    );
    adder adder (clk, rst, addend, from, addend_valid, addend_ready, total, to, total_valid, total_ready);

    always @(posedge clk) begin
        cycle <= cycle + 1;
        if (!rst && wrong !== 1'b0) $fatal(1, "FAIL: a total was wrong");
        if (cycle == 50000) $fatal(1, "FAIL: out of time");
        if (!rst && done) begin
            $display("PASS: the total is %0d, though %0d frames were lost", total, there.lost + back.lost);
            $finish;
        end
    end
endmodule

// Stands for two MACs and their cable, and loses one frame in eight.
module lossy_cable (
    input  wire        clk,
    input  wire        rst,
    input  wire [73:0] near_end,
    output wire        ready,
    output reg  [73:0] far_end
);
    integer seed = 1, lost = 0;
    // A MAC pauses for the FCS, the gap and the preamble.
    reg [2:0] gap = 3'd0;
    reg losing = 1'b0;
    wire moves = !rst && near_end[73] && ready, ends = moves && near_end[72];
    assign ready = gap == 3'd0;

    always @(posedge clk) begin
        far_end <= moves && !losing ? near_end : 74'd0;
        gap <= {gap[1:0], ends};
        if (ends) begin
            lost <= lost + losing;
            losing <= $random(seed) % 8 == 0;
        end
    end
endmodule
