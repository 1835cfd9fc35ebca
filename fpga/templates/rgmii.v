    assign mac_tx_clk = mac_reference;
    assign mac_rx_clk = rgmii_rxc;
    {{ name }}_board_reset u_tx_reset (.clk(mac_tx_clk), .request(hold || image_reset_request[1]), .rst(mac_tx_rst));
    {{ name }}_board_reset u_rx_reset (.clk(mac_rx_clk), .request(hold || image_reset_request[2]), .rst(mac_rx_rst));

    // TXC leaves through the same kind of cell as the data, so that only its delay sets the skew.
    wire txc_early;
    ODDRX1F u_txc (.SCLK(mac_tx_clk), .RST(1'b0), .D0(1'b1), .D1(1'b0), .Q(txc_early));
    DELAYG #(.DEL_MODE("SCLK_ALIGNED"), .DEL_VALUE({{ rgmii.tx_delay }})) u_txc_delay (.A(txc_early), .Z(rgmii_txc));

    wire [4:0] tx_pins;
    wire [4:0] rx_pins = {rgmii_rx_ctl, rgmii_rxd};
    assign {rgmii_tx_ctl, rgmii_txd} = tx_pins;
    genvar line;
    generate
        for (line = 0; line < 5; line = line + 1) begin : g_line
            wire rx_late;
            ODDRX1F u_tx (
                .SCLK(mac_tx_clk), .RST(1'b0),
                .D0(image_rgmii_tx_rise[line]), .D1(image_rgmii_tx_fall[line]), .Q(tx_pins[line])
            );
            DELAYG #(.DEL_MODE("SCLK_ALIGNED"), .DEL_VALUE({{ rgmii.rx_delay }})) u_rx_delay (.A(rx_pins[line]), .Z(rx_late));
            IDDRX1F u_rx (
                .SCLK(mac_rx_clk), .RST(1'b0),
                .D(rx_late), .Q0(image_rgmii_rx_rise[line]), .Q1(image_rgmii_rx_fall[line])
            );
        end
    endgenerate
{% if board.width_of("phy_reset_n") > 0 %}
    assign phy_reset_n = image_phy_reset_n;
{%- endif %}
