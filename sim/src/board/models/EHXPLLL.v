// The ECP5's PLL, with CLKOP as its feedback. It measures CLKI, refuses settings that are out of
// range, and then runs free, with no jitter. CLKOP rests once the loop has been seen to be closed,
// since ttpgen uses it for nothing else.
`timescale 1ps / 1ps

module EHXPLLL #(
    parameter CLKI_DIV = 1, CLKFB_DIV = 1, FEEDBK_PATH = "CLKOP", PLLRST_ENA = "DISABLED",
    parameter CLKOP_ENABLE = "ENABLED", CLKOP_DIV = 8, CLKOP_CPHASE = 0,
    parameter CLKOS_ENABLE = "DISABLED", CLKOS_DIV = 8, CLKOS_CPHASE = 0,
    parameter CLKOS2_ENABLE = "DISABLED", CLKOS2_DIV = 8, CLKOS2_CPHASE = 0
) (
    input wire CLKI, CLKFB, RST, STDBY,
    output reg CLKOP = 0, CLKOS = 0, CLKOS2 = 0, LOCK = 0
);
    import "DPI-C" function void model_fault(input string why);

    localparam MEASURED_CYCLES = 128;
    localparam LOOP_EDGES = 32;
    // For a crystal's tolerance.
    localparam real MARGIN = 1.001;

    real began, detector_mhz, vco_mhz, vco_ps;
    real op_due, os_due, os2_due;

    // The time to an output's next edge. Each is rounded to a picosecond, but no error adds up.
    function automatic longint until_edge(inout real due, input int divider);
        due += vco_ps * divider / 2;
        return longint'(due) - $time;
    endfunction

    initial begin
        do @(posedge CLKI); while (RST && PLLRST_ENA == "ENABLED");
        began = $realtime;
        repeat (MEASURED_CYCLES) @(posedge CLKI);
        detector_mhz = 1e6 * MEASURED_CYCLES / ($realtime - began) / CLKI_DIV;
        vco_mhz = detector_mhz * CLKFB_DIV * CLKOP_DIV;
        vco_ps = 1e6 / vco_mhz;
        if (FEEDBK_PATH != "CLKOP" || CLKOP_ENABLE != "ENABLED")
            model_fault($sformatf("%m: only CLKOP is modelled as feedback"));
        else if (detector_mhz * MARGIN < 10)
            model_fault($sformatf("%m: the phase detector runs at %.1f MHz, under 10", detector_mhz));
        else if (vco_mhz * MARGIN < 400 || vco_mhz > 800 * MARGIN)
            model_fault($sformatf("%m: the VCO runs at %.1f MHz, outside 400 to 800", vco_mhz));
        else begin
            op_due = $realtime;
            os_due = $realtime;
            os2_due = $realtime;
            fork
                begin
                    repeat (LOOP_EDGES) begin
                        #(until_edge(op_due, CLKOP_DIV));
                        if (CLKFB != CLKOP) model_fault($sformatf("%m: CLKFB does not follow CLKOP"));
                        CLKOP = !CLKOP;
                    end
                    LOCK = 1;
                end
                while (CLKOS_ENABLE == "ENABLED") begin
                    #(until_edge(os_due, CLKOS_DIV));
                    CLKOS = !CLKOS;
                end
                while (CLKOS2_ENABLE == "ENABLED") begin
                    #(until_edge(os2_due, CLKOS2_DIV));
                    CLKOS2 = !CLKOS2;
                end
            join
        end
    end
endmodule
