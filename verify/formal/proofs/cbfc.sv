// CBFC's sender and receiver for 2 VCs, with counters of their full widths. The cable keeps order, but
// delays and loses frames, and delays, loses and repeats reports. Every credit in use is on the cable,
// leaked, held, or freed and not yet reported, and together they never exceed the receiver's room.
// Each VC has its own limit. The harness prices the frames and writes the CC_Updates, correctly.

`define DEAREST 3

module harness (input wire clk);
    wire rst;
    power_up boot (.clk, .rst);
    `include "tx.svh"
    `include "rx.svh"

    // A client may start a frame in each cycle in which it is allowed, and `enough` is three cycles late.
    (* anyconst *) reg [2:0] ceiling;
    wire [4:0] room = ceiling + 3 * `DEAREST;
    assign {tx_open, tx_lossless, tx_shared, tx_ceiling} = {1'b1, 32'd3, 1'b0, 12'd0, ceiling};
    assign {rx_lossless, rx_peer_lossless} = {2{32'd3}};

    // A frame leaves the cable, and reaches the receiver unless it is lost.
    (* anyseq *) wire leaves, lost;
    assign rx_charge_valid = leaves && !lost;

    // The newest report that was not lost.
    (* anyseq *) wire report_lost, report_arrives;
    wire reports = rx_report_valid && rx_report_sent && !report_lost;
    reg any_report, reported;
    reg [14:0] first, second;
    always @(posedge clk) begin
        if (reports) {any_report, first, second} <= {1'b1, rx_report_first, rx_report_second};
        reported <= !rst && tx_report_valid;
        if (rst) {any_report, first, second} <= 0;
    end
    assign tx_report_valid = any_report && report_arrives && !reported;
    assign {tx_report_first_vc, tx_report_first, tx_report_second_vc, tx_report_second} = {5'd0, first, 5'd1, second};

    // The receiver takes a frame for a CC_Update, whose counts are those of the frames before it.
    (* hierconn *) wire \rx.updating_q ;
    (* hierconn *) wire [511:0] \rx.catcher_image ;
    wire updates = \rx.updating_q ;
    always @* begin
        assume (tx_charge_vc < 2 && tx_charge_cost <= `DEAREST && rx_charge_vc < 2 && rx_charge_cost <= `DEAREST);
        if (tx_charge_valid) assume (tx_enough[tx_charge_vc[0]]);
        if (updates) assume (!leaves && \rx.catcher_image [359:352] == 1);
    end

    (* hierconn *) wire [14:0] \tx.freed0_q , \tx.freed1_q , \rx.held0_q , \rx.held1_q ;
    (* hierconn *) wire [19:0] \rx.consumed0_q , \rx.consumed1_q ;
    (* hierconn *) wire [1:0] \rx.updated_q ;
    (* hierconn *) wire [4:0] \rx.u_reporter.pair_q ;
    always @* if (!rst) begin
        if (rx_report_valid) assert (rx_report_first_vc == 0 && rx_report_second_vc == 1);
        assert (\rx.updated_q [0] == \rx.updated_q [1] && \rx.u_reporter.pair_q == 0);
    end

    account vc0 (
        .clk, .rst, .room, .updates, .lost, .reports, .arrives(tx_report_valid), .offering(rx_report_valid),
        .charge(tx_charge_valid && tx_charge_vc == 0 ? tx_charge_cost[1:0] : 2'd0),
        .leaving(leaves && rx_charge_vc == 0 ? rx_charge_cost[1:0] : 2'd0),
        .returned(rx_returned0), .update(\rx.catcher_image [351:332]), .offer(rx_report_first), .report(first),
        .tx_consumed(tx_consumed0), .tx_freed(\tx.freed0_q ), .rx_consumed(\rx.consumed0_q ), .rx_held(\rx.held0_q )
    );
    account #(1) vc1 (
        .clk, .rst, .room, .updates, .lost, .reports, .arrives(tx_report_valid), .offering(rx_report_valid),
        .charge(tx_charge_valid && tx_charge_vc == 1 ? tx_charge_cost[1:0] : 2'd0),
        .leaving(leaves && rx_charge_vc == 1 ? rx_charge_cost[1:0] : 2'd0),
        .returned(rx_returned1), .update(\rx.catcher_image [331:312]), .offer(rx_report_second), .report(second),
        .tx_consumed(tx_consumed1), .tx_freed(\tx.freed1_q ), .rx_consumed(\rx.consumed1_q ), .rx_held(\rx.held1_q )
    );
endmodule

// Where one VC's credits truly are, against what the two ends have counted. The ledger enters the
// second half of a report a cycle after the first.
module account #(parameter IS_SECOND = 0) (
    input wire        clk, rst, updates, lost, reports, arrives, offering,
    input wire [4:0]  room,
    input wire [1:0]  charge, leaving,
    input wire [14:0] returned, offer, report, tx_freed, rx_held,
    input wire [19:0] update, tx_consumed, rx_consumed
);
    reg [19:0] sent;
    reg [4:0] on_cable, leaked, held;
    wire [4:0] truly = on_cable + leaked + held;
    // The credits in use, as the news has them at each step of its way back.
    reg [4:0] by_offer, by_report, by_first, by_second, by_sender;

    wire [1:0] received = lost ? 0 : leaving;
    always @(posedge clk) begin
        sent <= sent + charge;
        on_cable <= on_cable + charge - leaving;
        leaked <= updates ? 0 : leaked + leaving - received;
        held <= held + received - returned;
        by_offer <= truly + charge;
        by_report <= (reports ? by_offer : by_report) + charge;
        by_first <= (arrives ? by_report : by_first) + charge;
        by_second <= by_first + charge;
        by_sender <= (IS_SECOND ? by_second : by_first) + charge;
        if (rst) {sent, on_cable, leaked, held, by_offer, by_report, by_first, by_second, by_sender} <= 0;
    end

    always @* begin
        assume (leaving <= on_cable && returned <= held);
        if (updates) assume (update == sent - on_cable);
    end

    wire [4:0] uncounted = on_cable + leaked;
    always @* if (!rst) begin
        assert (tx_consumed == sent && rx_consumed == sent - uncounted && rx_held == held);
        if (offering) assert (offer == sent[14:0] - by_offer);
        assert (report == sent[14:0] - by_report);
        assert (tx_freed == sent[14:0] - by_sender);
        assert (10'd0 + on_cable + leaked + held <= by_offer && by_offer <= by_report && by_report <= by_first);
        assert (by_first <= by_second && (IS_SECOND ? by_second <= by_sender : by_second == by_sender));
        assert (by_sender <= room);
    end

    reg has_leaked, has_held;
    always @(posedge clk) {has_leaked, has_held} <= rst ? 0 : {has_leaked || leaked != 0, has_held || held != 0};
    always @* if (!rst) cover (has_leaked && has_held && by_sender == 0);
endmodule
