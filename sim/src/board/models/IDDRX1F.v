// The ECP5's DDR input: D at a rising edge and at the falling edge after it, on Q0 and Q1 from the
// next rising edge. D must be steady around both.
`timescale 1ps / 1ps

module IDDRX1F #(parameter GSR = "ENABLED") (
    input wire SCLK, RST, D,
    output reg Q0 = 0, Q1 = 0
);
    import "DPI-C" function void model_fault(input string why);

    localparam STEADY_PS = 500;

    reg first = 0, second = 0;
    always @(negedge SCLK) second <= D;
    always @(posedge SCLK) begin
        first <= D;
        {Q0, Q1} <= RST ? 2'b00 : {first, second};
    end

    // Edges of the clock and changes of D take turns at most, so any two that are close are a fault.
    time last_event = 0;
    reg was_clock = 0, was_data = 0;
    always @(posedge SCLK or negedge SCLK or posedge D or negedge D) begin
        if (last_event != 0 && ($time - last_event < STEADY_PS || (SCLK != was_clock && D != was_data)))
            model_fault($sformatf("%m: D changed within %0d ps of an edge of SCLK", STEADY_PS));
        last_event <= $time;
        {was_clock, was_data} <= {SCLK, D};
    end
endmodule
