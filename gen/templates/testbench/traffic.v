// Sends packets of many sizes, and wants each of them back: intact, in order and once.
module {{ design.top }}_tb_traffic #(
    parameter PACKETS = 1,
    parameter SEED = 0
) (
    input wire clk, go,
    output wire [{{ config.data_width - 1 }}:0] tx_data,
    output wire [{{ config.data_width / 8 - 1 }}:0] tx_keep,
    output wire tx_last, tx_valid,
    input wire tx_ready,
    input wire [{{ config.data_width - 1 }}:0] rx_data,
    input wire [{{ config.data_width / 8 - 1 }}:0] rx_keep,
    input wire rx_last, rx_valid,
    output wire done
);
    localparam BYTES = {{ config.data_width / 8 }}, SHORTEST = {{ sizes.start() }}, LONGEST = {{ sizes.end() }};
{%- if !header.is_empty() %}
    // What every packet starts with.
    localparam HEADER_BYTES = {{ header.len() }};
    localparam [8*HEADER_BYTES-1:0] HEADER = {{ 8 * header.len() }}'h{% for byte in header %}{{ "{:02x}"|format(byte) }}{% endfor %};
{%- endif %}

    // The beat of a packet that starts at byte `start`, as {last, keep, data}.
    function [9*BYTES:0] beat(input integer packet, input integer start);
        integer size, lane, at;
        begin
            size = SHORTEST + (packet == 0 ? 0 : (37 * packet + 11 * SEED) % 200 % (LONGEST - SHORTEST + 1));
            if (packet == 1) size = LONGEST;
            beat = 0;
            beat[9*BYTES] = start + BYTES >= size;
            for (lane = 0; lane < BYTES && start + lane < size; lane = lane + 1) begin
                at = start + lane;
                beat[8*BYTES + lane] = 1;
                beat[8*lane +: 8] = 7 * at + at / 256 + 29 * packet + 101 * SEED;
{%- if !header.is_empty() %}
                if (at < HEADER_BYTES) beat[8*lane +: 8] = HEADER >> 8 * (HEADER_BYTES - 1 - at);
{%- endif %}
            end
        end
    endfunction

    integer sent = 0, sent_bytes = 0, received = 0, received_bytes = 0, index;
    reg [9*BYTES:0] seen;
    assign {tx_last, tx_keep, tx_data} = beat(sent, sent_bytes);
    assign tx_valid = go && sent < PACKETS;
    assign done = received == PACKETS;

    always @(posedge clk) if (go) begin
        if (tx_valid && tx_ready) begin
            sent <= sent + tx_last;
            sent_bytes <= tx_last ? 0 : sent_bytes + BYTES;
        end
        if (rx_valid !== 1'b0) begin
            seen = {rx_last, rx_keep, rx_data};
            for (index = 0; index < BYTES; index = index + 1) if (!rx_keep[index]) seen[8*index +: 8] = 0;
            if (rx_valid !== 1'b1 || done || seen !== beat(received, received_bytes))
                $fatal(1, "FAIL: %m got %h at byte %0d of packet %0d", seen, received_bytes, received);
            received <= received + rx_last;
            received_bytes <= rx_last ? 0 : received_bytes + BYTES;
        end
    end
endmodule
