// Stands for two MACs and their cable. It rests after each frame, and damages a few.
module {{ design.top }}_tb_cable #(
    parameter FAULTS = 0
) (
    input wire clk, rst, go,
    input wire [{{ mac_bits - 1 }}:0] data,
    input wire [{{ mac_bits / 8 - 1 }}:0] keep,
    input wire last, valid,
    output wire ready,
    // {user, valid, last, keep, data}
    output reg [{{ mac_bits + mac_bits / 8 + 2 }}:0] far_end
);
    localparam GAP = {{ 4 + 8 * FRAMING_BYTES / mac_bits }}, FAULT_EVERY = 7;
    integer resting = 0, frames = 0;
    wire moves = !rst && valid && ready;
    wire damaged = last && frames % FAULT_EVERY == FAULT_EVERY - 1 && frames < FAULTS * FAULT_EVERY;
    assign ready = resting == 0;

    initial far_end = 0;
    always @(posedge clk) begin
        far_end <= moves ? {damaged, 1'b1, last, keep, damaged ? ~data : data} : 0;
        if (moves && last) frames <= frames + go;
        resting <= moves && last ? GAP : resting - !ready;
    end
endmodule
