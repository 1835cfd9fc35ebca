// However fast frames end, their messages come out two cycles apart, and the latest always does.
module harness (input wire clk);
    wire rst;
    power_up boot (.clk, .rst);
    `include "dut.svh"

    wire speaks = dut_spaced_message_kind != 0 || dut_spaced_freed_valid;
    reg spoke, unsaid;
    reg [19:0] latest;
    reg [1:0] said;
    always @(posedge clk) begin
        spoke <= !rst && speaks;
        if (speaks) unsaid <= 0;
        if (dut_heard) {unsaid, latest} <= {dut_message_kind != 0 || dut_freed_valid, dut_message_seq};
        if (rst) unsaid <= 0;
        said <= rst ? 0 : said + speaks;
    end

    always @* if (!rst) begin
        if (speaks) assert (!spoke && unsaid && dut_spaced_message_seq == latest);
        cover (said == 3 && spoke && unsaid);
    end
    deadline #(1) progress (.clk, .rst, .waiting(unsaid && !speaks));
endmodule
