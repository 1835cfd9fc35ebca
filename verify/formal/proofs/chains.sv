// The lists of cells. The harness plays the link table: it appends free cells to 2 links, and
// acknowledges any number of a link's oldest, with up to 4 jobs waiting. Just those cells are freed,
// each once and with its link's VC, and none is forgotten. No job only seeks a head or reports an event.
module harness (input wire clk);
    localparam FETCH = 0;

    wire rst;
    power_up boot (.clk, .rst);
    `include "dut.svh"

    (* anyseq *) wire link, appends, acknowledges;
    (* anyseq *) wire [1:0] fresh;
    (* anyseq *) wire [2:0] count;

    (* hierconn *) wire \dut.backlog_push , \dut.backlog_source_valid , \dut.finishes ;
    (* hierconn *) wire \dut.backlog_source_append , \dut.backlog_source_was_empty , \dut.backlog_source_freeing ;
        (* hierconn *) wire [9:0] \dut.backlog_source_slot ;
    (* hierconn *) wire [1:0] \dut.backlog_source_vc ;

    (* hierconn *) wire [13:0] \dut.backlog_source_cell , \dut.current_cell ;
    (* hierconn *) wire [14:0] \dut.backlog_source_free ;
    (* hierconn *) wire [1:0] \dut.phase_q ;
    (* hierconn *) wire [2:0] \dut.left_q ;
    (* hierconn *) wire [12:0] \dut.u_heads.words[0] , \dut.u_heads.words[1] , \dut.u_successors.words[0] ,
        \dut.u_successors.words[1] , \dut.u_successors.words[2] , \dut.u_successors.words[3] ;

    // A job is its link, whether it frees, and then a count, or else the cell that begins a list.
    wire [2:0] queued;
    wire [19:0] jobs;
    wire frees = \dut.backlog_source_freeing ;
    proven_fifo #(5) backlog (
        .clk, .rst, .push(\dut.backlog_push ), .item({link, acknowledges, acknowledges ? count : {1'b0, fresh}}),
        .valid(\dut.backlog_source_valid ), .ready(\dut.finishes ), .count(queued), .items(jobs),
        .value({\dut.backlog_source_slot [0], frees, frees ? \dut.backlog_source_free [2:0] : \dut.backlog_source_cell [2:0]})
    );
    always @* assume (\dut.backlog_source_slot < 2 && \dut.backlog_source_cell < 4 && \dut.backlog_source_vc == \dut.backlog_source_slot

        && \dut.backlog_source_append == !frees && (frees || \dut.backlog_source_was_empty ));

    wire [2:0] lengths [0:1];
    wire [1:0] newest [0:1];
    wire [3:0] listed [0:1], done [0:1], due [0:1];
    for (genvar it = 0; it < 2; it = it + 1) begin : links
        list #(it) list (
            .clk, .rst, .appends(appends && link == it), .fresh, .count(acknowledges && link == it ? count : 3'd0),
            .length(lengths[it]), .newest(newest[it]), .listed(listed[it]), .done(done[it]), .due(due[it]),
            .queued, .jobs, .finishes(\dut.finishes ), .phase(\dut.phase_q ), .left(\dut.left_q ), .current(\dut.current_cell [1:0]),
            .head(it ? \dut.u_heads.words[1] [1:0] : \dut.u_heads.words[0] [1:0]),
            .successors({\dut.u_successors.words[3] [1:0], \dut.u_successors.words[2] [1:0],
                \dut.u_successors.words[1] [1:0], \dut.u_successors.words[0] [1:0]})
        );
    end

    assign {dut_work_append, dut_work_freeing, dut_work_was_empty} = {appends, acknowledges, lengths[link] == 0};
        assign dut_work_slot = link;
    assign dut_work_vc = link;

    assign dut_work_cell = fresh;
    assign dut_work_last_cell = newest[link];
    assign dut_work_free = count;
    assign {dut_work_seeking, dut_work_report} = 0;

        reg [3:0] acknowledged, of_link1;
    always @(posedge clk) of_link1 <= due[1];

    wire [3:0] freed = dut_free << dut_freed_cell[1:0];
    always @(posedge clk) acknowledged <= rst ? 0 : acknowledged & ~freed | done[0] | done[1];

    wire [3:0] taken = listed[0] | listed[1] | acknowledged;
    always @* begin
        if (rst || queued == 4) assume (!appends && !acknowledges);
        if (appends) assume (!acknowledges && !taken[fresh]);
        if (acknowledges) assume (count >= 1 && count <= lengths[link]);
    end

    always @* if (!rst) begin
        if (dut_free) assert (dut_freed_cell < 4 && (acknowledged & freed) != 0);
        if (dut_free) assert (dut_notice_vc == ((of_link1 & freed) != 0));

        // Each cell that is acknowledged is being freed or has a job, and no cell is in two places.
        assert (acknowledged == (due[0] | due[1] | freed));
        assert (((listed[0] | due[0]) & (listed[1] | due[1])) == 0 && (freed & (listed[0] | due[0] | listed[1] | due[1])) == 0);
        if (\dut.phase_q != FETCH) assert (\dut.backlog_source_valid && frees);
    end
    deadline #(3) progress (.clk, .rst, .waiting(queued != 0 && \dut.phase_q == FETCH && !\dut.finishes ));

    reg [2:0] returned;
    reg interleaved;
    always @(posedge clk) begin
        returned <= rst ? 0 : returned + dut_free;
        interleaved <= !rst && (interleaved || (listed[0] == 4'b0101 && listed[1] == 4'b1010));
    end
    always @* if (!rst) cover (interleaved && returned == 4);
endmodule

// One link's cells that are not freed yet, oldest first: the `due` ones, and then the `listed` ones.
// Its assertions tie them to the jobs and the RAMs, which carries the induction.
module list #(parameter LINK = 0) (
    input  wire        clk, rst, appends, finishes,
    input  wire [1:0]  fresh, phase, current, head,
    input  wire [2:0]  count, queued, left,
    input  wire [19:0] jobs,
    input  wire [7:0]  successors,
    output reg  [2:0]  length,
    output wire [1:0]  newest,
    output reg  [3:0]  listed, done, due
);
    localparam FETCH = 0, STORE = 3;

    reg [7:0] cells;
    reg [2:0] size;
    // By place: the cell begins a list, and the job that says so still waits.
    reg [3:0] unfounded;

    wire [2:0] owed = size - length;
    wire is_served = queued != 0 && jobs[4] == LINK;
    wire pops = is_served && phase != FETCH && phase != STORE;
    wire [2:0] kept = size - pops;
    assign newest = cells >> 2 * (size - 3'd1);
    always @(posedge clk) begin
        cells <= cells >> 2 * pops;
        unfounded <= (unfounded >> pops) & ~(is_served && finishes && !jobs[3]);
        for (integer i = 0; i < 4; i = i + 1)
            if (appends && kept == i) {cells[2*i +: 2], unfounded[i]} <= {fresh, length == 0};
        size <= kept + appends;
        length <= length + appends - count;
        if (rst) {size, length, unfounded} <= 0;
    end

    reg is_linked, is_planned;
    reg [3:0] pending, place, run;
    reg [4:0] job;
    always @* begin
        {listed, done, due} = 0;
        is_linked = length <= size && size <= 4 && unfounded >> size == 0;
        for (integer i = 0; i < 4; i = i + 1) if (i < size) begin
            if ((listed | due) >> cells[2*i +: 2] & 1) is_linked = 0;
            if (i < owed) due = due | 1 << cells[2*i +: 2];
            else listed = listed | 1 << cells[2*i +: 2];
            if (i >= owed && i < owed + count) done = done | 1 << cells[2*i +: 2];
            if (i > owed && unfounded[i]) is_linked = 0;
        end
        for (integer i = 1; i < 4; i = i + 1)
            if (i < size && !unfounded[i] && successors[2*cells[2*i-2 +: 2] +: 2] != cells[2*i +: 2]) is_linked = 0;

        // Doing the jobs in turn would found each list, and free just the cells that are due.
        {is_planned, pending, place} = {1'b1, unfounded, 4'd0};
        for (integer j = 0; j < 4; j = j + 1) begin
            job = jobs[5*j +: 5];
            run = j != 0 || phase == FETCH ? job[2:0] : phase == STORE ? 0 : left;
            if (j < queued && job[4] == LINK && job[3]) begin
                if (run > 4 || (run == 0 && (j != 0 || phase != STORE))) is_planned = 0;
                place = place + run;
                if (place > owed || (pending & ~(4'hf << place)) != 0) is_planned = 0;
            end else if (j < queued && job[4] == LINK) begin
                if (!(pending >> place & 1) || {1'b0, cells[2*place[1:0] +: 2]} != job[2:0]) is_planned = 0;
                pending = pending & ~(1 << place);
            end
        end
    end

    always @* if (!rst) begin
        assert (is_linked && is_planned && place == owed && pending == 0);
        if (size != 0 && !unfounded[0]) assert (cells[1:0] == (is_served && phase != FETCH ? current : head));
    end
endmodule
