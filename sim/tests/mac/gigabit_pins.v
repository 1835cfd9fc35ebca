// The gigabit MAC behind plain DDR registers, with TXC a quarter of a cycle late.
module gigabit_pins (
    input wire clk, rst,
    input wire [7:0] tx_tdata,
    input wire tx_tvalid, tx_tlast,
    output wire tx_tready,
    output wire txc,
    output reg tx_ctl = 0,
    output reg [3:0] txd = 0,
    input wire rxc, rx_ctl,
    input wire [3:0] rxd,
    output wire [7:0] rx_tdata,
    output wire rx_tvalid, rx_tlast, rx_tuser
);
    wire [4:0] tx_rise, tx_fall;
    reg [4:0] tx_second = 0, rx_first, rx_second;
    assign #2 txc = clk;
    always @(posedge clk) {tx_ctl, txd, tx_second} <= rst ? 0 : {tx_rise, tx_fall};
    always @(negedge clk) {tx_ctl, txd} <= tx_second;
    always @(posedge rxc) rx_first <= {rx_ctl, rxd};
    always @(negedge rxc) rx_second <= {rx_ctl, rxd};

    ttp_gigabit_sender u_sender (
        .clk(clk), .rst(rst), .rise(tx_rise), .fall(tx_fall),
        .data(tx_tdata), .valid(tx_tvalid), .last(tx_tlast), .ready(tx_tready)
    );
    ttp_gigabit_receiver u_receiver (
        .clk(rxc), .rst(rst), .rise(rx_first), .fall(rx_second),
        .data(rx_tdata), .valid(rx_tvalid), .last(rx_tlast), .bad(rx_tuser)
    );
endmodule
