// The replay pool: 4 cells, of which each of 2 VCs has one reserved. Cells come back in any order,
// each once, which `chains.sv` proves of the block that frees them.
module harness (input wire clk);
    wire rst;
    power_up boot (.clk, .rst);
    `include "dut.svh"

    reg [3:0] of_vc0, of_vc1;
    wire [3:0] owned = of_vc0 | of_vc1;
    wire [3:0] given = 1 << dut_refill_cell[1:0];
    wire [3:0] freed = dut_free << dut_freed_cell[1:0];
    reg was_reading;
    reg [13:0] was_read;
    always @(posedge clk) begin
        of_vc0 <= rst ? 0 : of_vc0 & ~freed | (dut_refill[0] ? given : 0);
        of_vc1 <= rst ? 0 : of_vc1 & ~freed | (dut_refill[1] ? given : 0);
        {was_reading, was_read} <= {!rst && dut_reading, dut_read_cell};
    end

    always @* begin
        assume (dut_freed_cell < 4 && dut_read_cell < 4 && dut_freed_vc < 2);
        if (dut_free) assume (freed & (dut_freed_vc[0] ? of_vc1 : of_vc0));
        // A frame starts from a cell that is held, and may still be read once the cell is free.
        if (dut_reading && !(was_reading && was_read == dut_read_cell)) assume (owned[dut_read_cell[1:0]]);
    end

    // No cell is shared, or written while it is read.
    always @* if (!rst && dut_refill != 0) begin
        assert (dut_refill == 1 || dut_refill == 2);
        assert (dut_refill_cell < 4 && (owned & given) == 0);
        assert (!dut_reading || dut_read_cell != dut_refill_cell);
    end

    // None is leaked: as long as one is free, one is handed out. And a VC always gets its reserve.
    wire unhindered = !dut_reading && dut_writing == 0, is_still = unhindered && !dut_free;
    deadline #(5) any (.clk, .rst, .waiting(unhindered && &dut_needy[1:0] && !(&owned) && dut_refill == 0));
    deadline #(7) first (.clk, .rst, .waiting(is_still && dut_needy[0] && of_vc0 == 0));
    deadline #(7) second (.clk, .rst, .waiting(is_still && dut_needy[1] && of_vc1 == 0));

    (* hierconn *) wire [13:0] \dut.returned_source_cell ;
    (* hierconn *) wire \dut.returned_source_valid , \dut.returned_source_ready , \dut.has_spare_q ;
    (* hierconn *) wire [2:0] \dut.untouched_q , \dut.u_quota.used0_q , \dut.u_quota.used1_q , \dut.u_quota.common_q ;
    wire [2:0] queued;
    wire [7:0] queue;
    proven_fifo fifo (
        .clk, .rst, .push(dut_free), .item(dut_freed_cell[1:0]), .value(\dut.returned_source_cell [1:0]),
        .valid(\dut.returned_source_valid ), .ready(\dut.returned_source_ready ), .count(queued), .items(queue)
    );
    always @* assume (\dut.returned_source_cell < 4);

    // Each cell is in just one place, and the quota knows what each VC holds.
    for (genvar it = 0; it < 4; it = it + 1) begin
        reg [3:0] places;
        always @* begin
            places = of_vc0[it] + of_vc1[it] + (it >= \dut.untouched_q ) + (\dut.has_spare_q && dut_refill_cell == it);
            for (integer i = 0; i < 4; i = i + 1) places = places + (i < queued && queue[2*i +: 2] == it);
            if (!rst) assert (places == 1);
        end
    end
    wire [2:0] held0 = $countones(of_vc0), held1 = $countones(of_vc1);
    always @* if (!rst) begin
        assert (\dut.u_quota.used0_q == held0 && \dut.u_quota.used1_q == held1 && \dut.untouched_q <= 4);
        assert (\dut.u_quota.common_q + (held0 ? held0 : 1) + (held1 ? held1 : 1) == 4);
    end

    reg [3:0] reused, returned;
    always @(posedge clk) begin
        returned <= rst ? 0 : returned | freed;
        reused <= rst ? 0 : reused | (dut_refill != 0 ? given & returned : 0);
    end
    always @* if (!rst) begin
        if (dut_stocked == 0) assert (dut_empty[1:0] == {of_vc1 == 0, of_vc0 == 0});
        cover (&reused && &owned);
    end
endmodule
