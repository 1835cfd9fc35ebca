// A queue of 4 items, whose writer never overfills it.
module harness (input wire clk);
    wire rst;
    power_up boot (.clk, .rst);
    `include "dut.svh"

    wire [3:0] held;
    in_order order (
        .clk, .rst, .push(dut_push), .commit(1'b1), .restart(1'b0), .item(dut_item_value),
        .valid(dut_source_valid), .ready(dut_source_ready), .value(dut_source_value), .held
    );

    reg was_full;
    always @(posedge clk) was_full <= !rst && (was_full || held == 4);

    always @* if (!rst) begin
        if (held == 4) assume (!dut_push);
        cover (was_full && held == 0);
    end
endmodule
