// {{ design.top }} with a flip-flop on every port bit, so that timing covers the paths through its
// ports. They are primitives, which synthesis can neither remove nor merge into the design.
module {{ top }} (
    input wire clk
{%- for port in ports %},
    {% if port.is_input %}input{% else %}output{% endif %} wire [{{ port.width - 1 }}:0] {{ port.name }}
{%- endfor %}
);
{% for port in ports %}
    wire [{{ port.width - 1 }}:0] core_{{ port.name }};
    (* keep *) TRELLIS_FF port_{{ port.name }} [{{ port.width - 1 }}:0]
{%- if port.is_input %} (.CLK(clk), .DI({{ port.name }}), .Q(core_{{ port.name }}));
{%- else %} (.CLK(clk), .DI(core_{{ port.name }}), .Q({{ port.name }}));
{%- endif %}
{%- endfor %}

    {{ design.top }} core (
{%- for clock in clocks %}
        .{{ clock }}(clk){% if !loop.last %},{% endif %}
{%- endfor %}
{%- for port in ports %},
        .{{ port.name }}(core_{{ port.name }})
{%- endfor %}
    );
endmodule

