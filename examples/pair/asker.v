// Sends the numbers from 1 to LAST without waiting, and checks each total that comes back.
module asker #(
    parameter LAST = 20
) (
    input  wire        clk,
    input  wire        rst,
    output reg  [63:0] number,
    output wire        tx_valid,
    input  wire        tx_ready,
    input  wire [63:0] rx_word,
    input  wire        rx_valid,
    output wire        done,
    output reg         wrong
);
    reg [63:0] answers, total;
    assign tx_valid = !rst && number <= LAST;
    assign done = answers == LAST;

    always @(posedge clk) begin
        if (tx_valid && tx_ready) number <= number + 1;
        if (rx_valid) begin
            answers <= answers + 1;
            total <= rx_word;
            if (rx_word != total + answers + 1) wrong <= 1'b1;
        end
        if (rst) {number, answers, total, wrong} <= {64'd1, 64'd0, 64'd0, 1'b0};
    end
endmodule
