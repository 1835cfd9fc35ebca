module {name} #(
    parameter WIDTH = 8,
    parameter DEPTH = 256,
    parameter ADDRESS_WIDTH = 8
) (
    input  wire                     clk,
    input  wire                     write,
    input  wire [ADDRESS_WIDTH-1:0] write_address,
    input  wire [WIDTH-1:0]         write_data,
    input  wire                     read,
    input  wire [ADDRESS_WIDTH-1:0] read_address,
    output reg  [WIDTH-1:0]         read_data
);

    (* no_rw_check{attributes} *)
    reg [WIDTH-1:0] words [0:DEPTH-1];

    always @(posedge clk) begin
        if (write) words[write_address] <= write_data;
        if (read) read_data <= words[read_address];
`ifdef {PREFIX}_RAM_COLLISION_JUNK
        // Every bit is the opposite of the word being written.
        if (read && write && read_address == write_address) read_data <= ~write_data;
`endif
    end

endmodule
