// The ECP5's block RAM, for which Yosys has no behaviour, in the modes that Yosys uses for ttpgen:
// port A or B writes, the other reads, no output register, and no initial contents.
module DP16KD (
    input wire CLKA, CEA, OCEA, WEA, RSTA, CSA2, CSA1, CSA0,
    input wire ADA13, ADA12, ADA11, ADA10, ADA9, ADA8, ADA7, ADA6, ADA5, ADA4, ADA3, ADA2, ADA1, ADA0,
    input wire DIA17, DIA16, DIA15, DIA14, DIA13, DIA12, DIA11, DIA10, DIA9, DIA8, DIA7, DIA6, DIA5, DIA4, DIA3,
        DIA2, DIA1, DIA0,
    output wire DOA17, DOA16, DOA15, DOA14, DOA13, DOA12, DOA11, DOA10, DOA9, DOA8, DOA7, DOA6, DOA5, DOA4, DOA3,
        DOA2, DOA1, DOA0,
    input wire CLKB, CEB, OCEB, WEB, RSTB, CSB2, CSB1, CSB0,
    input wire ADB13, ADB12, ADB11, ADB10, ADB9, ADB8, ADB7, ADB6, ADB5, ADB4, ADB3, ADB2, ADB1, ADB0,
    input wire DIB17, DIB16, DIB15, DIB14, DIB13, DIB12, DIB11, DIB10, DIB9, DIB8, DIB7, DIB6, DIB5, DIB4, DIB3,
        DIB2, DIB1, DIB0,
    output wire DOB17, DOB16, DOB15, DOB14, DOB13, DOB12, DOB11, DOB10, DOB9, DOB8, DOB7, DOB6, DOB5, DOB4, DOB3,
        DOB2, DOB1, DOB0
);
    import "DPI-C" function void model_fault(input string why);

    parameter DATA_WIDTH_A = 18, DATA_WIDTH_B = 18, REGMODE_A = "NOREG", REGMODE_B = "NOREG", GSR = "AUTO";
    parameter RESETMODE = "SYNC", ASYNC_RESET_RELEASE = "SYNC", CSDECODE_A = "0b000", CSDECODE_B = "0b000";
    parameter WRITEMODE_A = "NORMAL", WRITEMODE_B = "NORMAL", CLKAMUX = "CLKA", CLKBMUX = "CLKB";
    parameter [319:0] INITVAL_00=0, INITVAL_01=0, INITVAL_02=0, INITVAL_03=0, INITVAL_04=0, INITVAL_05=0,
        INITVAL_06=0, INITVAL_07=0, INITVAL_08=0, INITVAL_09=0, INITVAL_0A=0, INITVAL_0B=0, INITVAL_0C=0,
        INITVAL_0D=0, INITVAL_0E=0, INITVAL_0F=0, INITVAL_10=0, INITVAL_11=0, INITVAL_12=0, INITVAL_13=0,
        INITVAL_14=0, INITVAL_15=0, INITVAL_16=0, INITVAL_17=0, INITVAL_18=0, INITVAL_19=0, INITVAL_1A=0,
        INITVAL_1B=0, INITVAL_1C=0, INITVAL_1D=0, INITVAL_1E=0, INITVAL_1F=0, INITVAL_20=0, INITVAL_21=0,
        INITVAL_22=0, INITVAL_23=0, INITVAL_24=0, INITVAL_25=0, INITVAL_26=0, INITVAL_27=0, INITVAL_28=0,
        INITVAL_29=0, INITVAL_2A=0, INITVAL_2B=0, INITVAL_2C=0, INITVAL_2D=0, INITVAL_2E=0, INITVAL_2F=0,
        INITVAL_30=0, INITVAL_31=0, INITVAL_32=0, INITVAL_33=0, INITVAL_34=0, INITVAL_35=0, INITVAL_36=0,
        INITVAL_37=0, INITVAL_38=0, INITVAL_39=0, INITVAL_3A=0, INITVAL_3B=0, INITVAL_3C=0, INITVAL_3D=0,
        INITVAL_3E=0, INITVAL_3F=0;

    initial
        if (REGMODE_A != "NOREG" || REGMODE_B != "NOREG" || CLKAMUX != "CLKA" || CLKBMUX != "CLKB")
            model_fault($sformatf("%m: this mode is not modelled"));

    wire [13:0] address_a = {ADA13, ADA12, ADA11, ADA10, ADA9, ADA8, ADA7, ADA6, ADA5, ADA4, ADA3, ADA2, ADA1,
        ADA0};
    wire [17:0] data_a = {DIA17, DIA16, DIA15, DIA14, DIA13, DIA12, DIA11, DIA10, DIA9, DIA8, DIA7, DIA6, DIA5,
        DIA4, DIA3, DIA2, DIA1, DIA0};
    wire [13:0] address_b = {ADB13, ADB12, ADB11, ADB10, ADB9, ADB8, ADB7, ADB6, ADB5, ADB4, ADB3, ADB2, ADB1,
        ADB0};
    wire [17:0] data_b = {DIB17, DIB16, DIB15, DIB14, DIB13, DIB12, DIB11, DIB10, DIB9, DIB8, DIB7, DIB6, DIB5,
        DIB4, DIB3, DIB2, DIB1, DIB0};
    reg [35:0] read_a = 0, read_b = 0;
    assign {DOA17, DOA16, DOA15, DOA14, DOA13, DOA12, DOA11, DOA10, DOA9, DOA8, DOA7, DOA6, DOA5, DOA4, DOA3, DOA2,
        DOA1, DOA0} = DATA_WIDTH_B == 36 ? read_b[17:0] : read_a[17:0];
    assign {DOB17, DOB16, DOB15, DOB14, DOB13, DOB12, DOB11, DOB10, DOB9, DOB8, DOB7, DOB6, DOB5, DOB4, DOB3, DOB2,
        DOB1, DOB0} = DATA_WIDTH_B == 36 ? read_b[35:18] : read_b[17:0];

    // An address counts bits, eight to a byte of nine. Narrower ports never reach the ninth.
    reg [8:0] bytes[0:2047];

    function automatic [35:0] load(input int width, input [13:0] address);
        load = 0;
        if (width < 9) load = (bytes[address >> 3] >> (address[2:0] & -width)) & ((1 << width) - 1);
        for (int lane = 0; lane < width / 9; lane++) load[9*lane+:9] = bytes[((address >> 3) & -(width / 9)) + lane];
    endfunction

    // With 18 bits or more, the lowest address bits enable the bytes.
    task automatic store(input int width, input [13:0] address, input [35:0] data);
        for (int place = 0; place < width % 9; place++) bytes[address >> 3][(address[2:0] & -width) + place] <= data[place];
        for (int lane = 0; lane < width / 9; lane++)
            if (width == 9 || address[lane]) bytes[((address >> 3) & -(width / 9)) + lane] <= data[9*lane+:9];
    endtask

    always @(posedge CLKA) begin
        if (CEA && WEA) store(DATA_WIDTH_A, address_a, {data_b, data_a});
        else if (CEA) read_a <= load(DATA_WIDTH_A, address_a);
        if (RSTA) read_a <= 0;
    end

    always @(posedge CLKB) begin
        if (CEB && WEB) store(DATA_WIDTH_B, address_b, {18'b0, data_b});
        else if (CEB) read_b <= load(DATA_WIDTH_B, address_b);
        if (RSTB) read_b <= 0;
    end
endmodule
