// A register stage of CAPACITY items, between any writer and any reader.
module harness (input wire clk);
    wire rst;
    power_up boot (.clk, .rst);
    `include "dut.svh"

    wire [3:0] held;
    wire push = dut_sink_valid && dut_sink_ready;
    in_order order (
        .clk, .rst, .push, .commit(1'b1), .restart(1'b0), .item(dut_sink_value),
        .valid(dut_source_valid), .ready(dut_source_ready), .value(dut_source_value), .held
    );

    reg [2:0] passed;
    reg was_full;
    always @(posedge clk) begin
        passed <= rst ? 0 : passed + (dut_source_valid && dut_source_ready);
        was_full <= !rst && (was_full || (dut_sink_valid && !dut_sink_ready));
    end

    always @* if (!rst) begin
        assert (held <= `CAPACITY);
        if (held != 0) assert (dut_source_valid);
        if (held < `CAPACITY) assert (dut_sink_ready);
        cover (was_full && passed == 4 && held == 0);
    end
endmodule
