// LLR's window of 4 frames, with sequence numbers of the full 20 bits. It never overflows, and lets a
// frame go only for an ACK or a NACK that names one which was sent, or in a flush. The settings, the
// cable and the answers may be any, and frames have 2 to 4 words. What a replay sends is not checked.
module harness (input wire clk);
    localparam OFF = 0, ADVANCE = 2, REPLAY = 3, FLUSH = 4, ACK = 1, NACK = 2;

    wire rst;
    power_up boot (.clk, .rst);
    `include "dut.svh"

    (* hierconn *) wire [19:0] \dut.window_oldest_seq , \dut.window_next_seq ;
    wire [19:0] oldest = \dut.window_oldest_seq , next = \dut.window_next_seq ;
    wire [19:0] outstanding = next - oldest;

    wire takes = dut_sink_valid && dut_sink_ready;
    wire sends = dut_source_valid && dut_source_ready && dut_source_eligible;
    reg [1:0] words_in;
    reg spoke;
    always @(posedge clk) begin
        if (takes) words_in <= dut_sink_last ? 0 : words_in + 1;
        if (rst) words_in <= 0;
        spoke <= dut_message_kind != 0;
    end

    always @* begin
        if (words_in == 0) assume (!dut_sink_last);
        if (words_in == 3) assume (dut_sink_last);
        // The carriers see to this; `spacer.sv` has the one case in which that takes work.
        if (spoke) assume (dut_message_kind == 0);
    end

    (* hierconn *) wire [2:0] \dut.u_window.outstanding_q ;
    (* hierconn *) wire [1:0] \dut.running_q ;
    wire numbering = \dut.running_q == 2;

    wire active = dut_state == ADVANCE || dut_state == REPLAY;
    wire [19:0] named = dut_message_seq - oldest;
    wire answers = dut_message_kind == ACK || dut_message_kind == NACK;
    wire sends_new = sends && dut_state != REPLAY;

    reg freeing;
    reg [19:0] freed_to, expected_oldest, expected_next;
    always @(posedge clk) begin
        freeing <= !rst && active && answers && named < outstanding;
        freed_to <= dut_message_seq + 1;
        expected_oldest <= freeing ? freed_to : oldest + (dut_state == FLUSH && outstanding != 0);
        expected_next <= next + (sends_new && dut_source_last);
        if (dut_state == OFF) {expected_oldest, expected_next} <= {2{dut_settings_first_seq}};
        if (rst) {expected_oldest, expected_next} <= 0;
    end

    always @* if (!rst) begin
        assert (oldest == expected_oldest && next == expected_next);
        assert (outstanding + numbering <= 4);
        if (sends_new) assert (dut_source_seq == next && dut_state == ADVANCE);
        // These only carry the induction.
        assert (outstanding == \dut.u_window.outstanding_q );
        assert ((\dut.running_q == 0) == (words_in == 0));
        if (numbering) assert (dut_state == ADVANCE);
    end

    reg was_full, replayed;
    always @(posedge clk) begin
        was_full <= !rst && (was_full || (outstanding == 4 && next < oldest));
        replayed <= !rst && (replayed || (was_full && sends && dut_state == REPLAY));
    end
    always @* if (!rst) cover (replayed && freeing && freed_to == next);
endmodule
