// The link table's pipeline. Whatever the requests are, and whatever is decided, each visit sees its
// entry as the visit before left it, or blank if it is new. The harness follows one entry, which may
// be any, by a field from each column.
module harness (input wire clk);
    wire rst;
    power_up boot (.clk, .rst);
    `include "dut.svh"

    (* hierconn *) wire [15:0] \dut.sessions_fetched_life , \dut.sessions_held_life , \dut.decide_new_session_life ;
    (* hierconn *) wire [7:0] \dut.inbounds_fetched_taken , \dut.inbounds_held_taken , \dut.decide_new_inbound_taken ;
    (* hierconn *) wire \dut.outbounds_fetched_doomed , \dut.outbounds_held_doomed , \dut.decide_new_outbound_doomed ;
    (* hierconn *) wire [3:0] \dut.timers_fetched_backoff , \dut.timers_held_backoff , \dut.decide_new_timer_backoff ;
    wire [28:0] compared = {
        \dut.sessions_fetched_life , \dut.inbounds_fetched_taken , \dut.outbounds_fetched_doomed , \dut.timers_fetched_backoff };
    wire [28:0] decided_on = {
        \dut.sessions_held_life , \dut.inbounds_held_taken , \dut.outbounds_held_doomed , \dut.timers_held_backoff };
    wire [28:0] decided = {
        \dut.decide_new_session_life , \dut.decide_new_inbound_taken , \dut.decide_new_outbound_doomed , \dut.decide_new_timer_backoff };
    wire [28:0] shown = {dut_session_life, dut_inbound_taken, dut_outbound_doomed, dut_timer_backoff};

    (* anyconst *) reg [1:0] slot;
    wire found = dut_requests_found, fresh = dut_requests_fresh;
    wire visits = dut_requests_valid && dut_requests_ready && (found || fresh) && dut_requests_slot == slot;

    // A bit for each stage that has a visit to the entry, and one if that visit makes it anew.
    reg [3:1] visiting, making;
    reg made;
    reg [28:0] entry;
    always @(posedge clk) begin
        visiting <= rst ? 0 : {visiting[2:1], visits};
        making <= {making[2:1], fresh};
        made <= !rst && (made || (visits && fresh));
        if (visiting[2]) entry <= decided;
    end

    // As the directory gives them.
    always @* begin
        assume (dut_requests_slot < 4 && !(found && fresh));
        if (found) assume (dut_found_slot == dut_requests_slot);
        if (found && dut_requests_slot == slot) assume (made);
        if (rst) assume (!dut_requests_valid);
    end

    always @* if (!rst) begin
        if (visiting[1]) assert (compared == (making[1] ? 0 : entry));
        if (visiting[2]) assert (decided_on == (making[2] ? 0 : entry));
        if (visiting[3]) assert (shown == entry && dut_request_found && dut_request_slot == slot);
    end
    deadline #(1) stall (.clk, .rst, .waiting(dut_requests_valid && !dut_requests_ready));

    reg forwarded, stalled;
    always @(posedge clk) begin
        forwarded <= !rst && (forwarded || (visiting[1] && visiting[3] && !making[1] && entry != 0));
        stalled <= !rst && (stalled || (dut_requests_valid && !dut_requests_ready));
    end
    always @* if (!rst) cover (stalled && forwarded && visiting == 1 && !making[1] && entry != 0);
endmodule
