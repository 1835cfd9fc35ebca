
        // Each node's memory has one word.
        reg [{{ config.data_width - 1 }}:0] word = 0;
        reg [7:0] write_id = 0, read_id = 0;
        reg has_address = 0, has_data = 0, reading = 0;
        assign {m_axi_mem_awready, m_axi_mem_wready, m_axi_mem_arready} = ~{has_address, has_data, reading};
        assign {m_axi_mem_bvalid, m_axi_mem_bid} = {has_address && has_data, write_id};
        assign {m_axi_mem_rvalid, m_axi_mem_rlast, m_axi_mem_rid, m_axi_mem_rdata} = {reading, 1'b1, read_id, word};
        always @(posedge clk) if (!rst) begin
            if (m_axi_mem_awvalid && !has_address) {has_address, write_id} <= {1'b1, m_axi_mem_awid};
            if (m_axi_mem_wvalid && !has_data) {has_data, word} <= {1'b1, m_axi_mem_wdata};
            if (m_axi_mem_bvalid && m_axi_mem_bready) {has_address, has_data} <= 0;
            if (m_axi_mem_arvalid && !reading) {reading, read_id} <= {1'b1, m_axi_mem_arid};
            if (reading && m_axi_mem_rready) reading <= 0;
        end

        // Node 0 stores a word in node 1's, and loads it again.
        localparam [{{ config.data_width - 1 }}:0] STORED = { {{- config.data_width / 64 -}} {64'h0123456789ABCDEF}};
        reg addressed = n != 0, written = n != 0, loading = 0, loaded = n != 0;
        assign {s_axi_mem_awvalid, s_axi_mem_wvalid, s_axi_mem_arvalid} = {go && !addressed, go && !written, loading};
        assign {s_axi_mem_awsize, s_axi_mem_awburst, s_axi_mem_arsize, s_axi_mem_arburst} = {2{3'd{{ (config.data_width / 8).ilog2() }}, 2'd1}};
        assign {s_axi_mem_wdata, s_axi_mem_wstrb} = {STORED, { {{- config.data_width / 8 -}} {1'b1}}};
        assign {s_axi_mem_wlast, s_axi_mem_bready, s_axi_mem_rready, finished[3]} = {3'b111, loaded};
        always @(posedge clk) if (go) begin
            if (s_axi_mem_awready) addressed <= 1;
            if (s_axi_mem_wready) written <= 1;
            if (s_axi_mem_arready) loading <= 0;
            if (s_axi_mem_bvalid) loading <= 1;
            if (s_axi_mem_rvalid) loaded <= 1;
            if (s_axi_mem_bvalid && s_axi_mem_bresp !== 0) $fatal(1, "FAIL: the store failed");
            if (s_axi_mem_rvalid && {s_axi_mem_rresp, s_axi_mem_rdata} !== {2'd0, STORED})
                $fatal(1, "FAIL: the load gave %h, with response %0d", s_axi_mem_rdata, s_axi_mem_rresp);
        end
