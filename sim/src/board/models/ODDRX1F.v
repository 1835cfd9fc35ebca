// The ECP5's DDR output: D0 and D1 are taken at a rising edge, and follow each other on Q.
`timescale 1ps / 1ps

module ODDRX1F #(parameter GSR = "ENABLED") (
    input wire SCLK, RST, D0, D1,
    output reg Q = 0
);
    reg second = 0;
    always @(posedge SCLK or negedge SCLK) begin
        Q <= !RST && (SCLK ? D0 : second);
        second <= D1;
    end
endmodule
