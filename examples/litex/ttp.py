"""A ttpgen core as a LiteX module. It is for a core with `vcs = 1` and no other option."""

from pathlib import Path

from liteeth.common import eth_phy_description
from litex.build.generic_platform import GenericPlatform
from litex.gen import LiteXModule
from litex.soc.interconnect import axi, stream
from migen import Cat, ClockSignal, Constant, Instance, Mux, ResetSignal, Signal


class TTPCore(LiteXModule):
    """`sink` and `source` carry packets, and `node` on each is the peer. `bus` has the registers.

    Join `to_mac` and `from_mac` to a LiteEth MAC of the same width.
    """

    def __init__(self, platform: GenericPlatform, folder: Path, mac: int, width: int = 64) -> None:
        lanes = width // 8
        packets = stream.EndpointDescription([("data", width), ("keep", lanes)], [("node", 24)])
        self.sink, self.source = stream.Endpoint(packets), stream.Endpoint(packets)
        self.to_mac = stream.Endpoint(eth_phy_description(width))
        self.from_mac = stream.Endpoint(eth_phy_description(width))
        self.bus = axi.AXILiteInterface(data_width=32, address_width=32)

        # LiteEth marks only a frame's last byte, where AXI4-Stream marks all that count.
        tx_keep, rx_keep = Signal(lanes), Signal(lanes)
        up_to_last = Cat(self.from_mac.last_be[lane:] != 0 for lane in range(lanes))
        self.comb += [
            self.to_mac.last_be.eq(Mux(self.to_mac.last, tx_keep & ~(tx_keep >> 1), 0)),
            rx_keep.eq(Mux(self.from_mac.last, up_to_last, 2**lanes - 1)),
            self.from_mac.ready.eq(1),
        ]

        for name in (folder / "ttp_core.f").read_text().split():
            platform.add_source(str(folder / name))
        self.specials += Instance(
            "ttp_core",
            i_clk=ClockSignal(),
            i_rst=ResetSignal(),
            i_local_mac=Constant(mac, 48),
            i_mac_down=0,
            i_m_axis_event_tready=1,
            i_s_axis_vc0_tdata=self.sink.data,
            i_s_axis_vc0_tkeep=self.sink.keep,
            i_s_axis_vc0_tlast=self.sink.last,
            i_s_axis_vc0_tdest=self.sink.node,
            i_s_axis_vc0_tvalid=self.sink.valid,
            o_s_axis_vc0_tready=self.sink.ready,
            o_m_axis_vc0_tdata=self.source.data,
            o_m_axis_vc0_tkeep=self.source.keep,
            o_m_axis_vc0_tlast=self.source.last,
            o_m_axis_vc0_tid=self.source.node,
            o_m_axis_vc0_tvalid=self.source.valid,
            i_m_axis_vc0_tready=self.source.ready,
            o_m_axis_mac_tdata=self.to_mac.data,
            o_m_axis_mac_tkeep=tx_keep,
            o_m_axis_mac_tlast=self.to_mac.last,
            o_m_axis_mac_tvalid=self.to_mac.valid,
            i_m_axis_mac_tready=self.to_mac.ready,
            i_s_axis_mac_tdata=self.from_mac.data,
            i_s_axis_mac_tkeep=rx_keep,
            i_s_axis_mac_tlast=self.from_mac.last,
            i_s_axis_mac_tuser=self.from_mac.error != 0,
            i_s_axis_mac_tvalid=self.from_mac.valid,
            i_s_axil_awaddr=self.bus.aw.addr[:16],
            i_s_axil_awvalid=self.bus.aw.valid,
            o_s_axil_awready=self.bus.aw.ready,
            i_s_axil_wdata=self.bus.w.data,
            i_s_axil_wstrb=self.bus.w.strb,
            i_s_axil_wvalid=self.bus.w.valid,
            o_s_axil_wready=self.bus.w.ready,
            o_s_axil_bresp=self.bus.b.resp,
            o_s_axil_bvalid=self.bus.b.valid,
            i_s_axil_bready=self.bus.b.ready,
            i_s_axil_araddr=self.bus.ar.addr[:16],
            i_s_axil_arvalid=self.bus.ar.valid,
            o_s_axil_arready=self.bus.ar.ready,
            o_s_axil_rdata=self.bus.r.data,
            o_s_axil_rresp=self.bus.r.resp,
            o_s_axil_rvalid=self.bus.r.valid,
            i_s_axil_rready=self.bus.r.ready,
        )
