    // The SerDes starts on the core's clock, but a reset of the core alone leaves it running.
    assign serdes_clk = core_clk;
    {{ name }}_board_reset u_serdes_reset (.clk(serdes_clk), .request(hold), .rst(serdes_rst));

    // The PCS brings what it receives to the transmit clock.
    (* keep *) wire mac_clk;
    assign mac_tx_clk = mac_clk;
    assign mac_rx_clk = mac_clk;
    wire mac_hold = hold || image_serdes_tx_reset;
    {{ name }}_board_reset u_tx_reset (.clk(mac_clk), .request(mac_hold || image_reset_request[1]), .rst(mac_tx_rst));
    {{ name }}_board_reset u_rx_reset (.clk(mac_clk), .request(mac_hold || image_reset_request[2]), .rst(mac_rx_rst));
{%- for lane in 0..4 %}
    {{ name }}_board_reset u_lane{{ lane }}_reset (.clk(lane{{ lane }}_clk), .request(image_serdes_rx_reset[{{ lane }}]), .rst(lane{{ lane }}_rst));
{%- endfor %}

    {{ name }}_serdes u_serdes (
{%- if !extref %}
        .clk(mac_reference),
{%- endif %}
        .tx_clk(mac_clk),
{%- for lane in 0..4 %}
        .lane{{ lane }}_tx(image_lane{{ lane }}_tx), .lane{{ lane }}_clk(lane{{ lane }}_clk), .lane{{ lane }}_rx(image_lane{{ lane }}_rx),
{%- endfor %}
        .dual_reset(image_serdes_dual_reset), .pll_reset(image_serdes_pll_reset),
        .pll_unlocked(image_serdes_pll_unlocked), .tx_reset(image_serdes_tx_reset),
        .no_signal(image_serdes_no_signal), .cdr_reset(image_serdes_cdr_reset),
        .cdr_unlocked(image_serdes_cdr_unlocked), .rx_reset(image_serdes_rx_reset)
    );
