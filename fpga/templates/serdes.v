// Both SerDes duals of an ECP5, as four raw lanes of 20 bits at 156.25 MHz: 3.125 GBd each.
// Bit 0 is first on the wire. The pads follow from the sites, so they have no ports.
module {{ name }}_serdes (
{%- if !extref %}
    // The reference, 156.25 MHz.
    input  wire        clk,
{%- endif %}
    output wire        tx_clk,
{%- for lane in 0..4 %}
    input  wire [19:0] lane{{ lane }}_tx,
    output wire        lane{{ lane }}_clk,
    output wire [19:0] lane{{ lane }}_rx,
{%- endfor %}
    input  wire        dual_reset,
    input  wire        pll_reset,
    output wire [1:0]  pll_unlocked,
    input  wire        tx_reset,
    output wire [3:0]  no_signal,
    input  wire [3:0]  cdr_reset,
    output wire [3:0]  cdr_unlocked,
    input  wire [3:0]  rx_reset
);

    wire [1:0] dual_reference;
    wire [1:0] dual_tx_clk;
    assign tx_clk = dual_tx_clk[0];
{% if extref %}
    // A reference pin reaches only its own dual, which passes its clock on to the other.
    (* LOC = "EXTREF1" *)
    EXTREFB #(
        .REFCK_PWDNB("0b1"), .REFCK_RTERM("0b1"), .REFCK_DCBIAS_EN("0b0")
    ) reference_pin (
        .REFCLKO(dual_reference[1])
    );
    assign dual_reference[0] = dual_tx_clk[1];
{%- else %}
    assign dual_reference = {2{clk}};
    wire unused = dual_tx_clk[1];
{%- endif %}
{% for dual in 0..2 %}
    (* LOC = "DCU{{ dual }}" *)
    DCUA #(
{%- for channel in 0..2 %}
        // Channel {{ channel }}: on, with no coding and no elastic buffer, two code groups a cycle.
        .CH{{ channel }}_RPWDNB("0b1"), .CH{{ channel }}_TPWDNB("0b1"), .CH{{ channel }}_UC_MODE("0b1"),
        .CH{{ channel }}_ENC_BYPASS("0b1"), .CH{{ channel }}_DEC_BYPASS("0b1"), .CH{{ channel }}_CTC_BYPASS("0b1"),
        .CH{{ channel }}_MIN_IPG_CNT("0b11"), .CH{{ channel }}_SEL_SD_RX_CLK("0b1"),
        .CH{{ channel }}_RX_GEAR_MODE("0b1"), .CH{{ channel }}_FF_RX_H_CLK_EN("0b1"), .CH{{ channel }}_FF_RX_F_CLK_DIS("0b1"),
        .CH{{ channel }}_TX_GEAR_MODE("0b1"), .CH{{ channel }}_FF_TX_H_CLK_EN("0b1"), .CH{{ channel }}_FF_TX_F_CLK_DIS("0b1"),
        // Its commas.
        .CH{{ channel }}_ENABLE_CG_ALIGN("0b1"), .CH{{ channel }}_UDF_COMMA_MASK("0x3ff"),
        .CH{{ channel }}_UDF_COMMA_A("0x283"), .CH{{ channel }}_UDF_COMMA_B("0x17C"),
        // Its clock recovery.
        .CH{{ channel }}_RX_DCO_CK_DIV("0b000"), .CH{{ channel }}_AUTO_FACQ_EN("0b1"), .CH{{ channel }}_AUTO_CALIB_EN("0b1"),
        .CH{{ channel }}_PDEN_SEL("0b1"), .CH{{ channel }}_DCOBYPSATD("0b1"), .CH{{ channel }}_DCOIUPDNX2("0b1"),
        .CH{{ channel }}_DCOCTLGI("0b011"), .CH{{ channel }}_DCOFTNRG("0b001"), .CH{{ channel }}_DCOIOSTUNE("0b010"),
        .CH{{ channel }}_DCOITUNE4LSB("0b010"), .CH{{ channel }}_DCOSTARTVAL("0b010"), .CH{{ channel }}_DCONUOFLSB("0b100"),
        .CH{{ channel }}_DCOSCALEI("0b01"), .CH{{ channel }}_DCOSTEP("0b11"),
        // Its receiver and its driver, both 50 ohms.
        .CH{{ channel }}_RTERM_RX("0d19"), .CH{{ channel }}_RXIN_CM("0b11"), .CH{{ channel }}_RXTERM_CM("0b11"),
        .CH{{ channel }}_RX_RATE_SEL("0d10"), .CH{{ channel }}_RLOS_SEL("0b1"), .CH{{ channel }}_RX_LOS_EN("0b1"),
        .CH{{ channel }}_RX_LOS_CEQ("0b11"), .CH{{ channel }}_RX_LOS_LVL("0b100"),
        .CH{{ channel }}_RTERM_TX("0d19"), .CH{{ channel }}_TDRV_SLICE0_SEL("0b01"), .CH{{ channel }}_TDRV_SLICE0_CUR("0b011"),
        .CH{{ channel }}_TDRV_SLICE2_SEL("0b01"), .CH{{ channel }}_TDRV_SLICE2_CUR("0b11"),
        .CH{{ channel }}_TDRV_SLICE3_SEL("0b01"), .CH{{ channel }}_TDRV_SLICE3_CUR("0b10"),
{%- endfor %}
        // The dual: on, at 20 times its reference.
        .D_MACROPDB("0b1"), .D_IB_PWDNB("0b1"), .D_TXPLL_PWDNB("0b1"),
        .D_BITCLK_LOCAL_EN("0b1"), .D_SYNC_LOCAL_EN("0b1"),
        .D_REFCK_MODE("0b000"), .D_TX_VCO_CK_DIV("0b000"),
        .D_LOW_MARK("0d4"), .D_HIGH_MARK("0d12"),
        // Its loop filter and bias currents.
        .D_CMUSETI4CPP("0d3"), .D_CMUSETI4CPZ("0d3"), .D_CMUSETICP4P("0b01"), .D_CMUSETICP4Z("0b101"),
        .D_SETIRPOLY_AUX("0b01"), .D_SETICONST_AUX("0b01"),
        .D_SETIRPOLY_CH("0b01"), .D_SETICONST_CH("0b10"),
        .D_SETPLLRC("0d1"), .D_REQ_ISET("0b011"), .D_PD_ISET("0b11")
    ) dual{{ dual }} (
{%- for channel in 0..2 %}
{%- let lane = 2 * dual + channel %}
        .CH{{ channel }}_FFC_RXPWDNB(1'b1), .CH{{ channel }}_FFC_TXPWDNB(1'b1), .CH{{ channel }}_FFC_SIGNAL_DETECT(1'b1),
        .CH{{ channel }}_RX_REFCLK(dual_reference[{{ dual }}]), .CH{{ channel }}_FF_TXI_CLK(tx_clk),
        .CH{{ channel }}_FF_RX_PCLK(lane{{ lane }}_clk), .CH{{ channel }}_FF_RXI_CLK(lane{{ lane }}_clk),
        .CH{{ channel }}_FFC_LANE_TX_RST(tx_reset), .CH{{ channel }}_FFC_LANE_RX_RST(rx_reset[{{ lane }}]),
        .CH{{ channel }}_FFC_RRST(cdr_reset[{{ lane }}]), .CH{{ channel }}_FFS_RLOL(cdr_unlocked[{{ lane }}]),
        .CH{{ channel }}_FFS_RLOS(no_signal[{{ lane }}]),
{%- for bit in 0..20 %}
{%- let pin = bit + bit / 10 * 2 %}
        .CH{{ channel }}_FF_TX_D_{{ pin }}(lane{{ lane }}_tx[{{ bit }}]), .CH{{ channel }}_FF_RX_D_{{ pin }}(lane{{ lane }}_rx[{{ bit }}]),
{%- endfor %}
        .CH{{ channel }}_FF_TX_D_10(1'b0), .CH{{ channel }}_FF_TX_D_11(1'b0), .CH{{ channel }}_FF_TX_D_22(1'b0), .CH{{ channel }}_FF_TX_D_23(1'b0),
{%- endfor %}
        .CH0_FF_TX_PCLK(dual_tx_clk[{{ dual }}]), .D_REFCLKI(dual_reference[{{ dual }}]), .D_FFC_MACROPDB(1'b1),
        .D_FFC_MACRO_RST(dual_reset), .D_FFC_DUAL_RST(dual_reset),
        .D_FFC_TRST(pll_reset), .D_FFS_PLOL(pll_unlocked[{{ dual }}])
    );
{% endfor %}
endmodule
