// The ECP5's fixed delay, of 25 ps a tap. Changes of A must be further apart than that.
`timescale 1ps / 1ps

module DELAYG #(parameter DEL_MODE = "USER_DEFINED", DEL_VALUE = 0) (
    input wire A,
    output wire Z
);
    if (DEL_VALUE == 0) begin : g_direct
        assign Z = A;
    end else begin : g_late
        reg late = 0;
        assign Z = late;
        always begin
            @(A);
            #(25 * DEL_VALUE) late = A;
        end
    end
endmodule
