// What the harnesses share.

// Holds reset for four cycles, from whatever state the block is in.
module power_up (input wire clk, output wire rst);
    reg [3:0] booting = 4'b1111;
    always @(posedge clk) booting <= booting >> 1;
    assign rst = booting[0];
endmodule

// `waiting` never lasts for more than CYCLES in a row.
module deadline #(parameter CYCLES = 1, ASSUMED = 0) (input wire clk, rst, waiting);
    reg [CYCLES-1:0] waited = 0;
    always @(posedge clk) waited <= waiting && !rst ? waited << 1 | 1 : 0;
    wire met = rst || !(waiting && &waited);
    always @* if (ASSUMED) assume (met); else assert (met);
endmodule

// The rule of the handshake: an item on offer stays so, unchanged, until it is taken.
module holds #(parameter ASSUMED = 0) (input wire clk, rst, valid, ready, input wire [1:0] value);
    reg stalled = 0;
    reg [1:0] offered;
    wire kept = rst || !stalled || (valid && value == offered);
    always @(posedge clk) {stalled, offered} <= {!rst && valid && !ready, value};
    always @* if (ASSUMED) assume (kept); else assert (kept);
endmodule

// Items leave once each, unchanged, in order, not before their commit, and at most LATENCY cycles
// after their turn has come. It follows one item, which may be any.
module in_order #(parameter LATENCY = 1) (
    input  wire       clk, rst,
    input  wire       push, commit, restart,
    input  wire [1:0] item,
    input  wire       valid, ready,
    input  wire [1:0] value,
    output reg  [3:0] held, committed,
    output reg        following,
    output reg  [3:0] ahead,
    output reg  [1:0] followed
);
    (* anyseq *) wire pick;

    wire pop = valid && ready;
    wire forgets = push && restart;
    wire [3:0] kept = forgets ? committed : held;

    always @(posedge clk) begin
        held <= kept + push - pop;
        committed <= (commit ? kept + push : committed) - pop;
        ahead <= ahead - pop;
        if ((pop && ahead == 0) || (forgets && ahead >= committed)) following <= 0;
        if (push && pick && !following) {following, followed, ahead} <= {1'b1, item, kept - pop};
        if (rst) {held, committed, following} <= 0;
    end

    always @* if (!rst && valid) begin
        assert (committed != 0);
        if (following && ahead == 0) assert (value == followed);
    end

    holds offer (.clk, .rst, .valid, .ready, .value);
    deadline #(LATENCY) progress (.clk, .rst, .waiting(committed != 0 && !valid));
endmodule

// Stands for a FIFO of 4 items that has been cut out of a block. It assumes of the FIFO what `fifo.sv`
// proves, and asserts what that assumes. `items` has the oldest lowest.
module proven_fifo #(parameter WIDTH = 2) (
    input  wire               clk, rst, push, valid, ready,
    input  wire [WIDTH-1:0]   item, value,
    output reg  [2:0]         count,
    output reg  [4*WIDTH-1:0] items
);
    wire pop = valid && ready;
    wire [2:0] left = count - pop;
    reg stalled;
    always @(posedge clk) begin
        items <= pop ? items >> WIDTH : items;
        for (integer i = 0; i < 4; i = i + 1)
            if (push && left == i) items[i*WIDTH +: WIDTH] <= item;
        count <= rst ? 0 : left + push;
        stalled <= !rst && valid && !ready;
    end

    always @* if (!rst) begin
        if (valid) assume (count != 0 && value == items[WIDTH-1:0]);
        if (stalled) assume (valid);
        assert (count + push <= 4);
    end
    deadline #(.CYCLES(2), .ASSUMED(1)) latency (.clk, .rst, .waiting(count != 0 && !valid));
endmodule
