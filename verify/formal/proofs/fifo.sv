// A FIFO of 8 items, whose writer commits and restarts as it likes, and either heeds `has_room` or
// counts for itself. Its RAM gives junk when one word is read and written at once.
module harness (input wire clk);
    wire rst;
    power_up boot (.clk, .rst);
    `include "dut.svh"

    wire [3:0] held, committed, ahead;
    wire following;
    wire [1:0] followed;
    in_order #(.LATENCY(2)) order (
        .clk, .rst, .push(dut_push), .commit(dut_commit), .restart(dut_restart), .item(dut_item_value),
        .valid(dut_source_valid), .ready(dut_source_ready), .value(dut_source_value),
        .held, .committed, .following, .ahead, .followed
    );
    deadline #(2) room (.clk, .rst, .waiting(held <= 5 && !dut_has_room));

    (* anyconst *) reg counts;
    reg was_full, took_back;
    always @(posedge clk) begin
        was_full <= !rst && (was_full || (held >= 8 && !dut_has_room));
        took_back <= !rst && (took_back || (dut_push && dut_restart && held > committed + 1));
    end

    always @* if (!rst) begin
        if (dut_push) assume (counts ? held < 8 : dut_has_room);
`ifdef SHORTCUT
        // Its users never take items back.
        assume (dut_commit && !dut_restart);
`else
        cover (took_back && dut_source_valid);
`endif
        if (committed != 0) assert (dut_holding);
        cover (was_full && held == 0);
    end

    // What is where inside. This only carries the induction.
    (* hierconn *) wire [3:0] \dut.head_q , \dut.committed_q , \dut.tail_q ;
    (* hierconn *) wire \dut.fetched_q , \dut.u_exit.spare_full_q ;
    (* hierconn *) wire [1:0] \dut.u_exit.spare_q_value , \dut.u_items.read_data ,
        \dut.u_items.words[0] , \dut.u_items.words[1] , \dut.u_items.words[2] , \dut.u_items.words[3] ,
        \dut.u_items.words[4] , \dut.u_items.words[5] , \dut.u_items.words[6] , \dut.u_items.words[7] ;
    wire [15:0] words = {
        \dut.u_items.words[7] , \dut.u_items.words[6] , \dut.u_items.words[5] , \dut.u_items.words[4] ,
        \dut.u_items.words[3] , \dut.u_items.words[2] , \dut.u_items.words[1] , \dut.u_items.words[0] };
    wire [3:0] stored = \dut.tail_q - \dut.head_q , readable = \dut.committed_q - \dut.head_q ;
    wire [3:0] in_exit = dut_source_valid + \dut.u_exit.spare_full_q , past_ram = in_exit + \dut.fetched_q ;
    wire [2:0] address = \dut.head_q + ahead - past_ram;
`ifdef EAGER
    (* hierconn *) wire \dut.early0_q ;
    wire early = \dut.early0_q ;
`else
    wire early = 0;
`endif
    always @* if (!rst) begin
        if (early) assert (\dut.fetched_q && readable == 15);
        assert ((early || readable <= stored) && stored <= 8 && held == past_ram + stored && committed == 4'(past_ram + readable));
        if (\dut.u_exit.spare_full_q ) assert (dut_source_valid);
        if (following) assert (ahead < held && followed == (
            ahead >= past_ram ? words[2*address +: 2] :
            ahead >= in_exit ? \dut.u_items.read_data :
            ahead == 1 ? \dut.u_exit.spare_q_value : dut_source_value));
    end
endmodule
