"""A SoC with a ttpgen core on its bus, behind LiteEth's MAC and XGMII. It echoes every packet.

It has no CPU: `bench.v` drives its Wishbone bus, and brings a peer of its own.
"""

import os
from pathlib import Path

from liteeth.mac.core import LiteEthMACCore
from liteeth.phy.xgmii import LiteEthPHYXGMII
from litex.build.generic_platform import Pins, Subsignal
from litex.build.sim import SimPlatform
from litex.gen import LiteXModule
from litex.soc.integration.soc import SoCRegion
from litex.soc.integration.soc_core import SoCMini
from litex.soc.interconnect import wishbone
from migen import ClockDomain
from ttp import TTPCore

BUILD = Path(__file__).resolve().parent / "build"
MAC, REGISTERS = 0x98ED5C_000002, 0x3000_0000
XGMII = {"rx_data": 64, "rx_ctl": 8, "tx_data": 64, "tx_ctl": 8}
PINS = [
    ("clk", 0, Pins(1)),
    ("rst", 0, Pins(1)),
    ("xgmii", 0, *(Subsignal(name, Pins(bits)) for name, bits in XGMII.items())),
]


class Clocks(LiteXModule):
    def __init__(self, platform: SimPlatform) -> None:
        self.cd_sys = ClockDomain()
        self.comb += self.cd_sys.clk.eq(platform.request("clk"))
        self.comb += self.cd_sys.rst.eq(platform.request("rst"))


class EchoSoC(SoCMini):
    def __init__(self, platform: SimPlatform) -> None:
        super().__init__(platform, clk_freq=156.25e6)
        self.crg = Clocks(platform)

        host = wishbone.Interface(data_width=32, address_width=32, addressing="word")
        platform.add_extension(host.get_ios("wb"))
        self.comb += host.connect_to_pads(platform.request("wb"), mode="slave")
        self.bus.add_master("host", host)

        self.phy = LiteEthPHYXGMII(None, platform.request("xgmii"), model=True)
        self.mac = LiteEthMACCore(self.phy, dw=64)
        self.ttp = TTPCore(platform, BUILD / "core", MAC)
        self.bus.add_slave("ttp", self.ttp.bus, SoCRegion(origin=REGISTERS, size=0x1_0000))
        self.comb += [
            self.ttp.to_mac.connect(self.mac.sink),
            self.mac.source.connect(self.ttp.from_mac),
            self.ttp.source.connect(self.ttp.sink),
        ]


def main() -> None:
    platform = SimPlatform("SIM", PINS)
    soc = EchoSoC(platform)
    soc.finalize()
    fragment = soc.get_fragment()
    platform.finalize(fragment)
    (BUILD / "gateware").mkdir(exist_ok=True)
    os.chdir(BUILD / "gateware")
    platform.get_verilog(fragment, name="sim", regular_comb=False).write("sim.v")


if __name__ == "__main__":
    main()
