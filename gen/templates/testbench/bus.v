
        // The registers. Inputs change at the falling edge, when the outputs have settled.
        reg [15:0] address = 0;
        reg [31:0] value = 0, answer = 0;
        // For the write address, the write data and the read address.
        reg [2:0] offered = 0, taken_next = 0;
        assign {s_axil_awvalid, s_axil_wvalid, s_axil_arvalid} = offered;
        assign {s_axil_awaddr, s_axil_araddr, s_axil_wdata} = {address, address, value};
        assign {s_axil_wstrb, s_axil_bready, s_axil_rready} = 6'b111111;

        task offer(input [2:0] channels, input [15:0] place);
            begin
                @(negedge clk) {offered, address} = {channels, place};
                while (offered != 0) begin
                    taken_next = {s_axil_awready, s_axil_wready, s_axil_arready};
                    @(negedge clk) offered = offered & ~taken_next;
                end
                while (!s_axil_bvalid && !s_axil_rvalid) @(negedge clk);
            end
        endtask

        task write(input [15:0] place, input [31:0] written);
            begin
                value = written;
                offer(3'b110, place);
            end
        endtask

        task read(input [15:0] place);
            begin
                offer(3'b001, place);
                answer = s_axil_rdata;
            end
        endtask

        task check(input [15:0] place, input [31:0] expected);
            begin
                read(place);
                if (answer !== expected) $fatal(1, "FAIL: register %h is %h, not %h", place, answer, expected);
            end
        endtask
