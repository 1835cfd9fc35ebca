{%- let top = design.top.as_str() -%}
{%- if !registers.is_empty() %}
        assign local_mac = {{ "48'h{:012X}"|format(ttpgen_spec::node::mac(0)) }} + n;
{% include "testbench/bus.v" %}
{%- endif %}
{% match config.top %}
{%- when Top::Core | Top::Link %}
{%- if config.link_carrier == Carrier::Ue %}
        assign lines[n] = {xgmii_txc, xgmii_txd};
        assign {xgmii_rxc, xgmii_rxd} = rst ? {8'hFF, 64'h0707070707070707} : lines[1 - n];
{%- else %}
{%- for mac in macs %}
{%- let bits = line_bits / macs.len() %}
        {{ top }}_tb_cable #(FAULTS) to_{{ mac }} (
            {% if config.mac_adapter %}mac_clk{% else %}clk{% endif %}, rst, go, m_axis_{{ mac }}_tdata, m_axis_{{ mac }}_tkeep, m_axis_{{ mac }}_tlast, m_axis_{{ mac }}_tvalid,
            m_axis_{{ mac }}_tready, lines[n][{{ loop.index0 * bits }} +: {{ bits }}]
        );
        assign {s_axis_{{ mac }}_tuser, s_axis_{{ mac }}_tvalid, s_axis_{{ mac }}_tlast, s_axis_{{ mac }}_tkeep, s_axis_{{ mac }}_tdata} =
            lines[1 - n][{{ loop.index0 * bits }} +: {{ bits }}];
{%- endfor %}
{%- endif %}

        // Node 1 returns what node 0 sends.
        wire [3:0] finished;
        assign done[n] = &finished;
{%- for vc in 0..3 %}
{%- if vcs.contains(vc) %}
{%- if config.top == Top::Core %}
        assign s_axis_vc{{ vc }}_tdest = n == 0 ? 1 : m_axis_vc{{ vc }}_tid;
{%- endif %}
        if (n == 0) begin : vc{{ vc }}
            assign m_axis_vc{{ vc }}_tready = 1;
            {{ top }}_tb_traffic #(PACKETS, {{ vc }}) traffic (
                clk, go, s_axis_vc{{ vc }}_tdata, s_axis_vc{{ vc }}_tkeep, s_axis_vc{{ vc }}_tlast, s_axis_vc{{ vc }}_tvalid, s_axis_vc{{ vc }}_tready,
                m_axis_vc{{ vc }}_tdata, m_axis_vc{{ vc }}_tkeep, m_axis_vc{{ vc }}_tlast, m_axis_vc{{ vc }}_tvalid, finished[{{ vc }}]
            );
        end else begin : echo{{ vc }}
            assign {s_axis_vc{{ vc }}_tvalid, s_axis_vc{{ vc }}_tlast, s_axis_vc{{ vc }}_tkeep, s_axis_vc{{ vc }}_tdata} =
                {m_axis_vc{{ vc }}_tvalid, m_axis_vc{{ vc }}_tlast, m_axis_vc{{ vc }}_tkeep, m_axis_vc{{ vc }}_tdata};
            assign {m_axis_vc{{ vc }}_tready, finished[{{ vc }}]} = {s_axis_vc{{ vc }}_tready, 1'b1};
        end
{%- else %}
        assign finished[{{ vc }}] = 1;
{%- endif %}
{%- endfor %}
{%- if config.memory_enabled %}
{% include "testbench/memory.v" %}
{%- else %}
        assign finished[3] = 1;
{%- endif %}

{%- when Top::Switch %}
{%- for port in 2..config.ports %}
        assign mac_down{{ port }} = 1;
{%- endfor %}
        assign {m_axis_mac0_tready, m_axis_mac1_tready} = 2'b11;

        // Only the link layer's hellos have a multicast address.
        reg starts = 1, was_hello = 0;
        wire is_hello = starts ? m_axis_mac1_tdata[0] : was_hello;
        always @(posedge clk) if (!rst && m_axis_mac1_tvalid) {starts, was_hello} <= {m_axis_mac1_tlast, is_hello};

        wire [{{ mac_bits - 1 }}:0] data;
        wire [{{ mac_bits / 8 - 1 }}:0] keep;
        wire last, valid, taken;
        {{ top }}_tb_cable #(FAULTS) cable (
            clk, rst, go, data, keep, last, valid, taken,
            {s_axis_mac0_tuser, s_axis_mac0_tvalid, s_axis_mac0_tlast, s_axis_mac0_tkeep, s_axis_mac0_tdata}
        );
        {{ top }}_tb_traffic #(PACKETS) traffic (
            clk, go, data, keep, last, valid, taken,
            m_axis_mac1_tdata, m_axis_mac1_tkeep, m_axis_mac1_tlast, m_axis_mac1_tvalid && !is_hello, done[n]
        );

{%- when Top::Mac | Top::MacPcs %}
{%- if config.top == Top::Mac %}
        assign {xgmii_rxc, xgmii_rxd} = {xgmii_txc, xgmii_txd};
{%- else %}
        assign {serdes_rx_header, serdes_rx_data} = {serdes_tx_header, serdes_tx_data};
{%- endif %}
        {{ top }}_tb_traffic #(PACKETS) traffic (
            clk, go, s_axis_tx_tdata, s_axis_tx_tkeep, s_axis_tx_tlast, s_axis_tx_tvalid, s_axis_tx_tready,
            m_axis_rx_tdata, m_axis_rx_tkeep, m_axis_rx_tlast, m_axis_rx_tvalid, done[n]
        );
        always @(posedge clk) if (go && m_axis_rx_tvalid && m_axis_rx_tlast && m_axis_rx_tuser !== 1'b0)
            $fatal(1, "FAIL: a frame came back marked bad");

{%- when Top::Pcs %}
        localparam [71:0] IDLE = {8'hFF, 64'h0707070707070707}, START = {8'h01, 64'hD5555555555555FB};
        localparam FRAME_WORDS = 12;
        function [71:0] word(input integer number);
            case (number % FRAME_WORDS)
                0: word = START;
                FRAME_WORDS - 2: word = {8'hFF, 64'h07070707070707FD};
                FRAME_WORDS - 1: word = IDLE;
                default: word = {8'h00, 64'h9E3779B97F4A7C15 * number};
            endcase
        endfunction

        integer sent = 0, received = 0;
        assign {serdes_rx_header, serdes_rx_data} = {serdes_tx_header, serdes_tx_data};
        assign {xgmii_txc, xgmii_txd} = go ? word(sent) : IDLE;
        assign done[n] = received >= PACKETS * FRAME_WORDS;
        always @(posedge clk) if (go) begin
            sent <= sent + 1;
            if (received > 0 || {xgmii_rxc, xgmii_rxd} === START) begin
                if ({xgmii_rxc, xgmii_rxd} !== word(received)) $fatal(1, "FAIL: word %0d is %h", received, xgmii_rxd);
                received <= received + 1;
            end
        end
{%- endmatch %}

        initial begin
            wait (!rst);
{%- for register in registers %}
{%- if register.access == Access::Constant || register.access == Access::ReadWrite %}
            check({{ "16'h{:04X}"|format(register.address) }}, {{ "32'h{:08X}"|format(self.reset(register)) }}); // {{ register.name }}
{%- endif %}
{%- endfor %}
{%- for (register, value) in writes %}
            write({{ "16'h{:04X}"|format(register.address) }}, {{ value }}); // {{ register.name }}
{%- endfor %}
{%- match config.top %}
{%- when Top::Link %}
            wait (link_up);
{%- when Top::Switch %}
            // A port whose peer has no link layer comes up late.
            while (answer != 3) begin
                repeat (500) @(negedge clk);
                read({{ "16'h{:04X}"|format(ttpgen_spec::registers::PORTS_UP.address) }}); // ports_up
            end
{%- when Top::Mac | Top::MacPcs | Top::Pcs %}
            // For block lock, and for the faults that both ends report until then.
            repeat (1000) @(negedge clk);
{%- when Top::Core %}
{%- endmatch %}
            @(negedge clk) ready[n] = 1;
        end
