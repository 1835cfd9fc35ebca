// A behavioural model of the ECP5's SerDes dual, as far as raw 20-bit lanes use it. It knows nothing of the
// analogue settings. It finds no commas, and stops each clock while its loop is in reset, which is the
// least that the real one may do. The bench reaches the line through the signals named `line_*`.
`timescale 1ps / 1ps

module dcua_channel (
    input  wire        pll_locked,
    input  wire        tx_clk,
    input  wire        tx_reset,
    input  wire [19:0] tx,
    input  wire        cdr_reset,
    input  wire        rx_reset,
    input  wire        rx_fabric_clk,
    output wire        rx_clk,
    output reg  [19:0] rx,
    output wire        no_signal,
    output wire        unlocked,
    input  wire        checking
);
    import "DPI-C" function void model_fault(input string why);
    localparam LOCK_CYCLES = 400;

    wire        line_clk;
    wire [19:0] line_rx;
    wire        line_has_signal;
    // Makes the clock recovery lose lock until it is reset.
    wire        line_upset;
    reg  [19:0] line_tx;

    int cycles = 0;
    bit upset = 0;
    // The reset may take in the detector too.
    assign no_signal = !line_has_signal || cdr_reset;
    assign unlocked = cycles < LOCK_CYCLES || upset;
    assign rx_clk = line_clk && !cdr_reset;

    always @(posedge line_clk or posedge cdr_reset) begin
        if (cdr_reset || no_signal) cycles <= 0;
        else if (cycles < LOCK_CYCLES) cycles <= cycles + 1;
        upset <= !cdr_reset && (upset || line_upset);
    end
    always @(posedge rx_fabric_clk) rx <= unlocked || rx_reset ? 20'($urandom) : line_rx;
    always @(posedge tx_clk) line_tx <= tx_reset || !pll_locked ? 20'd0 : tx;

    always @(negedge tx_reset)
        if (checking && !pll_locked) model_fault("DCUA: LANE_TX_RST fell before the PLL had locked");
    always @(negedge cdr_reset)
        if (checking && !pll_locked) model_fault("DCUA: RRST fell before the PLL had locked");
    always @(negedge rx_reset)
        if (checking && unlocked) model_fault("DCUA: LANE_RX_RST fell before the receiver had locked");
endmodule

`define DCUA_PARAMETERS(C) \
    parameter C``_RPWDNB = "0b0", C``_TPWDNB = "0b0", C``_UC_MODE = "0b0", C``_ENC_BYPASS = "0b0", \
    C``_DEC_BYPASS = "0b0", C``_CTC_BYPASS = "0b0", C``_SEL_SD_RX_CLK = "0b0", C``_RX_GEAR_MODE = "0b0", \
    C``_TX_GEAR_MODE = "0b0", C``_FF_RX_H_CLK_EN = "0b0", C``_FF_TX_H_CLK_EN = "0b0", \
    C``_FF_RX_F_CLK_DIS = "0b0", C``_FF_TX_F_CLK_DIS = "0b0", C``_RX_DCO_CK_DIV = "0b000", \
    C``_MIN_IPG_CNT = "", C``_ENABLE_CG_ALIGN = "", C``_UDF_COMMA_MASK = "", C``_UDF_COMMA_A = "", \
    C``_UDF_COMMA_B = "", C``_AUTO_FACQ_EN = "", C``_AUTO_CALIB_EN = "", C``_PDEN_SEL = "", \
    C``_DCOBYPSATD = "", C``_DCOIUPDNX2 = "", C``_DCOCTLGI = "", C``_DCOFTNRG = "", C``_DCOIOSTUNE = "", \
    C``_DCOITUNE4LSB = "", C``_DCOSTARTVAL = "", C``_DCONUOFLSB = "", C``_DCOSCALEI = "", C``_DCOSTEP = "", \
    C``_RTERM_RX = "", C``_RXIN_CM = "", C``_RXTERM_CM = "", C``_RX_RATE_SEL = "", C``_RLOS_SEL = "", \
    C``_RX_LOS_EN = "", C``_RX_LOS_CEQ = "", C``_RX_LOS_LVL = "", C``_RTERM_TX = "", \
    C``_TDRV_SLICE0_SEL = "", C``_TDRV_SLICE0_CUR = "", C``_TDRV_SLICE2_SEL = "", C``_TDRV_SLICE2_CUR = "", \
    C``_TDRV_SLICE3_SEL = "", C``_TDRV_SLICE3_CUR = ""

// The pins of the two code groups, the last bit first.
`define DCUA_GROUPS(D) \
    D``_21, D``_20, D``_19, D``_18, D``_17, D``_16, D``_15, D``_14, D``_13, D``_12, \
    D``_9, D``_8, D``_7, D``_6, D``_5, D``_4, D``_3, D``_2, D``_1, D``_0

`define DCUA_PORTS(C) \
    input C``_FFC_RXPWDNB, C``_FFC_TXPWDNB, C``_FFC_SIGNAL_DETECT, C``_RX_REFCLK, C``_FF_TXI_CLK, \
    C``_FF_RXI_CLK, C``_FFC_LANE_TX_RST, C``_FFC_LANE_RX_RST, C``_FFC_RRST, `DCUA_GROUPS(C``_FF_TX_D), \
    C``_FF_TX_D_10, C``_FF_TX_D_11, C``_FF_TX_D_22, C``_FF_TX_D_23, \
    output C``_FF_RX_PCLK, C``_FFS_RLOL, C``_FFS_RLOS, `DCUA_GROUPS(C``_FF_RX_D)

`define DCUA_CHANNEL(C, name) \
    dcua_channel name ( \
        .pll_locked(!D_FFS_PLOL), .tx_clk(C``_FF_TXI_CLK), .tx_reset(C``_FFC_LANE_TX_RST), \
        .tx({`DCUA_GROUPS(C``_FF_TX_D)}), .cdr_reset(C``_FFC_RRST), .rx_reset(C``_FFC_LANE_RX_RST), \
        .rx_fabric_clk(C``_FF_RXI_CLK), .rx_clk(C``_FF_RX_PCLK), .rx({`DCUA_GROUPS(C``_FF_RX_D)}), \
        .no_signal(C``_FFS_RLOS), .unlocked(C``_FFS_RLOL), .checking(was_reset) \
    ); \
    always @(negedge D_FFS_PLOL) begin \
        if ({C``_RPWDNB, C``_TPWDNB} != {2{"0b1"}} || !C``_FFC_RXPWDNB || !C``_FFC_TXPWDNB) \
            model_fault("DCUA: a channel is powered down"); \
        if ({C``_UC_MODE, C``_ENC_BYPASS, C``_DEC_BYPASS, C``_CTC_BYPASS, C``_SEL_SD_RX_CLK} != {5{"0b1"}}) \
            model_fault("DCUA: a channel is not raw"); \
        if ({C``_RX_GEAR_MODE, C``_TX_GEAR_MODE, C``_FF_RX_H_CLK_EN, C``_FF_TX_H_CLK_EN, \
             C``_FF_RX_F_CLK_DIS, C``_FF_TX_F_CLK_DIS} != {6{"0b1"}}) \
            model_fault("DCUA: a channel is not geared to 20 bits"); \
        if (C``_RX_DCO_CK_DIV != "0b000") model_fault("DCUA: a receiver's rate is divided"); \
    end

module DCUA #(
    `DCUA_PARAMETERS(CH0),
    `DCUA_PARAMETERS(CH1),
    parameter D_MACROPDB = "0b0", D_IB_PWDNB = "0b0", D_TXPLL_PWDNB = "0b0", D_BITCLK_LOCAL_EN = "0b0",
    D_SYNC_LOCAL_EN = "0b0", D_REFCK_MODE = "0b000", D_TX_VCO_CK_DIV = "0b000",
    D_LOW_MARK = "", D_HIGH_MARK = "", D_CMUSETI4CPP = "", D_CMUSETI4CPZ = "", D_CMUSETICP4P = "",
    D_CMUSETICP4Z = "", D_SETIRPOLY_AUX = "", D_SETICONST_AUX = "", D_SETIRPOLY_CH = "",
    D_SETICONST_CH = "", D_SETPLLRC = "", D_REQ_ISET = "", D_PD_ISET = ""
) (
    `DCUA_PORTS(CH0),
    `DCUA_PORTS(CH1),
    input  D_REFCLKI, D_FFC_MACROPDB, D_FFC_MACRO_RST, D_FFC_DUAL_RST, D_FFC_TRST,
    output CH0_FF_TX_PCLK, D_FFS_PLOL
);
    import "DPI-C" function void model_fault(input string why);
    localparam LOCK_CYCLES = 500;
    localparam real BIT_PS = 320.0, TOLERANCE = 500e-6;
    localparam MULTIPLIER =
        D_REFCK_MODE == "0b000" ? 20 : D_REFCK_MODE == "0b010" ? 16 : D_REFCK_MODE == "0b001" ? 10 : 8;

    // Makes the PLL lose lock until it is reset.
    wire line_upset;

    // Until it has had every reset at once, it does nothing and minds nothing.
    bit was_reset = 0;
    wire dual_reset = D_FFC_MACRO_RST || D_FFC_DUAL_RST;
    wire all_reset = &{D_FFC_MACRO_RST, D_FFC_DUAL_RST, D_FFC_TRST, CH0_FFC_RRST, CH1_FFC_RRST,
        CH0_FFC_LANE_TX_RST, CH1_FFC_LANE_TX_RST, CH0_FFC_LANE_RX_RST, CH1_FFC_LANE_RX_RST};
    always_latch if (all_reset) was_reset = 1;
    always @(negedge D_FFC_TRST)
        if (was_reset && dual_reset) model_fault("DCUA: TRST fell before MACRO_RST and DUAL_RST");

    int cycles = 0;
    bit upset = 0;
    realtime began, bit_ps;
    wire stopped = !was_reset || dual_reset || D_FFC_TRST;
    assign D_FFS_PLOL = cycles <= LOCK_CYCLES || upset;
    assign CH0_FF_TX_PCLK = D_REFCLKI && !stopped;

    always @(posedge D_REFCLKI or posedge stopped) begin
        if (stopped) cycles <= 0;
        else if (cycles <= LOCK_CYCLES) cycles <= cycles + 1;
        upset <= !stopped && (upset || line_upset);
        // The first edge may be a sliver of a gated clock.
        if (cycles == 1) began = $realtime;
        if (!stopped && cycles == LOCK_CYCLES) begin
            bit_ps = ($realtime - began) / (LOCK_CYCLES - 1) / MULTIPLIER;
            if (D_TX_VCO_CK_DIV != "0b000" || bit_ps > BIT_PS * (1 + TOLERANCE) || bit_ps < BIT_PS * (1 - TOLERANCE))
                model_fault("DCUA: the rate is not 3.125 GBd");
            if ({D_MACROPDB, D_IB_PWDNB, D_TXPLL_PWDNB, D_BITCLK_LOCAL_EN, D_SYNC_LOCAL_EN} != {5{"0b1"}} || !D_FFC_MACROPDB)
                model_fault("DCUA: the dual is powered down");
        end
    end

    `DCUA_CHANNEL(CH0, channel0)
    `DCUA_CHANNEL(CH1, channel1)
endmodule

// The reference pin, with an oscillator that the bench drives.
module EXTREFB #(
    parameter REFCK_PWDNB = "0b0", REFCK_RTERM = "", REFCK_DCBIAS_EN = ""
) (
    output REFCLKO
);
    wire line_clk;
    assign REFCLKO = line_clk && REFCK_PWDNB == "0b1";
endmodule
