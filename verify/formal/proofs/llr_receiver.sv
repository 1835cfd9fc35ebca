// LLR's receiver, under any frames. It passes just the good one that comes next, and acknowledges no
// more than it has passed. No frame ends in the cycle after another, or together with an INIT.
module harness (input wire clk);
    localparam ACK = 1, NACK = 2, INIT = 3;

    wire rst;
    power_up boot (.clk, .rst);
    `include "dut.svh"

    (* hierconn *) wire [19:0] \dut.taken_seq_q ;
    (* hierconn *) wire \dut.initialized_q ;
    (* hierconn *) wire [2:0] \dut.echo_q_kind ;

    wire good = dut_passed_valid && dut_passed_last && dut_passed_eligible && !dut_passed_bad;
    wire answers = dut_answer_kind == ACK || dut_answer_kind == NACK;
        reg initialized;
    reg [95:0] arrived;

    reg [19:0] expected;
        always @(posedge clk) begin
        arrived <= {dut_arrival_valid, dut_arrival_last, dut_arrival_bad, dut_arrival_eligible,
            dut_arrival_seq, dut_arrival_keep, dut_arrival_data};
        if (good && !dut_passed_hidden) expected <= expected + 1;
        if (dut_message_kind == INIT && dut_enabled) {initialized, expected} <= {1'b1, dut_message_seq};
        if (rst || !dut_enabled) initialized <= 0;
    end

    assign dut_arrival_hidden = 0;
    always @* begin
        if (dut_arrival_valid && dut_arrival_last)
            assume (!(dut_passed_valid && dut_passed_last) && dut_message_kind != INIT);
        if (dut_answer_sent) assume (dut_answer_kind != 0);
    end

    always @* if (!rst) begin
                assert (arrived == {dut_passed_valid, dut_passed_last, dut_passed_bad, dut_passed_eligible,
            dut_passed_seq, dut_passed_keep, dut_passed_data});
        if (good) assert (dut_passed_hidden != (initialized && dut_passed_seq == expected));
        if (answers) assert (initialized && dut_answer_seq == expected - 20'd1);
        // These only carry the induction.
        assert (initialized == \dut.initialized_q );
        if (initialized) assert (\dut.taken_seq_q == expected - 20'd1);
        assert (\dut.echo_q_kind == 0 || (\dut.echo_q_kind == 4 && initialized));
    end

    reg nacked;
    always @(posedge clk) nacked <= !rst && dut_message_kind != INIT && (nacked || (dut_answer_kind == NACK && dut_answer_sent));
    always @* if (!rst) cover (nacked && dut_answer_kind == ACK && dut_answer_seq == 0);
endmodule
