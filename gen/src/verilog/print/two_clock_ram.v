module {name} #(
    parameter WIDTH = 8,
    parameter DEPTH = 256,
    parameter ADDRESS_WIDTH = 8
) (
    input  wire                     write_clk,
    input  wire                     write,
    input  wire [ADDRESS_WIDTH-1:0] write_address,
    input  wire [WIDTH-1:0]         write_data,
    input  wire                     read_clk,
    input  wire                     read,
    input  wire [ADDRESS_WIDTH-1:0] read_address,
    output reg  [WIDTH-1:0]         read_data
);

    (* no_rw_check, ram_style = "block" *)
    reg [WIDTH-1:0] words [0:DEPTH-1];

    always @(posedge write_clk) begin
        if (write) words[write_address] <= write_data;
    end

`ifdef {PREFIX}_RAM_COLLISION_JUNK
    reg                     wrote;
    reg [ADDRESS_WIDTH-1:0] wrote_address;

    always @(posedge write_clk) begin
        wrote <= write;
        wrote_address <= write_address;
    end
`endif

    always @(posedge read_clk) begin
        if (read) read_data <= words[read_address];
`ifdef {PREFIX}_RAM_COLLISION_JUNK
        if (read && write && read_address == write_address) read_data <= ~words[read_address];
        if (read && wrote && read_address == wrote_address) read_data <= ~words[read_address];
`endif
    end

endmodule
