"""Prints LiteEth's UDP core as JSON: its Verilog and its ports.

It is 64 bits wide, with one UDP port and ARP. Like ttp_core, it leaves the preamble and the FCS to
a MAC. It has no ICMP.
"""

import json

from liteeth.common import eth_phy_description
from liteeth.core import LiteEthUDPIPCore
from litex.build.generic_platform import GenericPlatform
from litex.gen import LiteXContext, LiteXModule
from litex.gen.fhdl import verilog
from litex.soc.interconnect import stream
from migen import ClockDomain, Signal

TOP, WIDTH, CLOCK_HZ = "liteeth_udp", 64, 156_250_000


class Phy(LiteXModule):
    """Only the two streams of one."""

    dw = WIDTH
    integrated_ifg_inserter = True
    with_preamble_crc = False

    def __init__(self) -> None:
        self.sink = stream.Endpoint(eth_phy_description(WIDTH))
        self.source = stream.Endpoint(eth_phy_description(WIDTH))


class Udp(LiteXModule):
    def __init__(self) -> None:
        self.inputs: list[Signal] = []
        self.outputs: list[Signal] = []
        for domain, prefix in [("sys", ""), ("eth_tx", "tx_"), ("eth_rx", "rx_")]:
            clocks = ClockDomain(domain)
            self.clock_domains += clocks
            self.take(f"{prefix}clk", clocks.clk)
            self.take(f"{prefix}rst", clocks.rst)

        mac, ip = Signal(48), Signal(32)
        self.take("mac_address", mac)
        self.take("ip_address", ip)
        self.phy = Phy()
        self.core = LiteEthUDPIPCore(self.phy, mac, ip, CLOCK_HZ, dw=WIDTH, with_icmp=False)
        user = self.core.udp.crossbar.get_port(420, dw=WIDTH)
        self.expose("from_user", user.sink, is_input=True)
        self.expose("to_user", user.source, is_input=False)
        self.expose("from_phy", self.phy.source, is_input=True)
        self.expose("to_phy", self.phy.sink, is_input=False)

    def take(self, name: str, signal: Signal) -> None:
        self.inputs.append(Signal(len(signal), name_override=name))
        self.comb += signal.eq(self.inputs[-1])

    def give(self, name: str, signal: Signal) -> None:
        self.outputs.append(Signal(len(signal), name_override=name))
        self.comb += self.outputs[-1].eq(signal)

    def expose(self, name: str, endpoint: stream.Endpoint, is_input: bool) -> None:
        forth, back = (self.take, self.give) if is_input else (self.give, self.take)
        layout = endpoint.description.payload_layout + endpoint.description.param_layout
        for field in ["valid", "last", *(field for field, _ in layout)]:
            forth(f"{name}_{field}", getattr(endpoint, field))
        back(f"{name}_ready", endpoint.ready)


def main() -> None:
    udp, platform = Udp(), GenericPlatform("", [], name=TOP)
    LiteXContext.top = udp
    output = verilog.convert(udp, ios={*udp.inputs, *udp.outputs}, name=TOP, platform=platform)
    ports = [
        {"name": signal.name_override, "width": len(signal), "is_input": signals is udp.inputs}
        for signals in [udp.inputs, udp.outputs]
        for signal in signals
    ]
    print(json.dumps({"top": TOP, "verilog": output.main_source, "ports": ports}))


if __name__ == "__main__":
    main()
