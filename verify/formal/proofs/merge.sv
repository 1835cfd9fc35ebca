// Three streams that keep the handshake are merged into one that keeps it. None is starved.
module harness (input wire clk);
    wire rst;
    power_up boot (.clk, .rst);
    `include "dut.svh"

    wire [2:0] valid = {dut_sink2_valid, dut_sink1_valid, dut_sink0_valid};
    wire [2:0] ready = {dut_sink2_ready, dut_sink1_ready, dut_sink0_ready};
    wire [5:0] values = {dut_sink2_value, dut_sink1_value, dut_sink0_value};
    wire [2:0] taken = valid & ready;
    wire pop = dut_source_valid && dut_source_ready;

    for (genvar i = 0; i < 3; i = i + 1)
        holds #(.ASSUMED(1)) sink (.clk, .rst, .valid(valid[i]), .ready(ready[i]), .value(values[2*i +: 2]));
    holds source (.clk, .rst, .valid(dut_source_valid), .ready(dut_source_ready), .value(dut_source_value));
    deadline #(4) progress (.clk, .rst, .waiting(valid != 0 && !dut_source_valid));

    // The streams whose turn has ended while one that waits, which may be any, has had none.
    (* anyconst *) reg [1:0] waiter;
    reg [2:0] had_turn, served;
    reg [1:0] turn;
    always @(posedge clk) begin
        turn <= dut_chosen;
        if (turn != dut_chosen) had_turn <= had_turn | 1 << turn;
        if (rst || !valid[waiter] || dut_chosen == waiter) had_turn <= 0;
        served <= rst ? 0 : served | taken;
    end
    reg [5:0] in_turn;
    always @(posedge clk)
        in_turn <= rst || (valid & ~(1 << dut_chosen)) == 0 ? 0 : (turn == dut_chosen ? in_turn : 0) + pop;

    always @* assume (waiter < 3);
    always @* if (!rst) begin
        assert (taken == (pop ? 3'd1 << dut_chosen : 3'd0));
        if (dut_source_valid) assert (dut_source_value == values[2*dut_chosen +: 2]);
        if (turn != dut_chosen && dut_chosen != waiter) assert (!(had_turn[dut_chosen] && had_turn[turn]));
        assert (in_turn <= 32);
        cover (&served && &valid);
    end
endmodule
