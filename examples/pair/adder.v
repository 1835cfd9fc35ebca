// Adds each word that it gets to a total, and answers its sender with the new total.
// A word that was lost or came twice would spoil every later answer.
module adder (
    input  wire        clk,
    input  wire        rst,
    input  wire [63:0] rx_word,
    input  wire [23:0] rx_from,
    input  wire        rx_valid,
    output wire        rx_ready,
    output reg  [63:0] total,
    output reg  [23:0] tx_to,
    output reg         tx_valid,
    input  wire        tx_ready
);
    assign rx_ready = !tx_valid;

    always @(posedge clk) begin
        if (tx_ready) tx_valid <= 1'b0;
        if (rx_valid && rx_ready) begin
            total <= total + rx_word;
            tx_to <= rx_from;
            tx_valid <= 1'b1;
        end
        if (rst) begin
            total <= 64'd0;
            tx_valid <= 1'b0;
        end
    end
endmodule
