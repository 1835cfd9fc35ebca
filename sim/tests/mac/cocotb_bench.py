"""The MAC against cocotbext-eth's XGMII models. Run it in a folder that holds the Verilog."""

import random
from itertools import pairwise
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, FallingEdge, RisingEdge
from cocotb_tools.runner import get_results, get_runner
from cocotbext.axi import AxiStreamBus, AxiStreamMonitor, AxiStreamSource
from cocotbext.eth import XgmiiFrame, XgmiiSink, XgmiiSource

PERIOD_PS = 6400
PAYLOADS = [random.Random(n).randbytes(n) for n in [1, 14, *range(56, 81), 1514]]
test = cocotb.test(timeout_time=100, timeout_unit="us")


async def start(dut, rx_period_ps):
    """Resets the design, and returns the models of its client."""
    Clock(dut.clk, PERIOD_PS, "ps").start()
    Clock(dut.rx_clk, rx_period_ps, "ps").start()
    for hook in ["numbered", "seq", "poisoned", "set", "set_valid"]:
        dut[f"ue_tx_{hook}"].value = 0
    source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "s_axis_tx"), dut.clk, dut.rst)
    dut.rst.value = dut.rx_rst.value = 1
    await ClockCycles(dut.clk, 17)
    dut.rst.value = dut.rx_rst.value = 0
    return source, AxiStreamMonitor(AxiStreamBus.from_prefix(dut, "m_axis_rx"), dut.rx_clk)


async def start_mac(dut):
    line = XgmiiSource(dut.xgmii_rxd, dut.xgmii_rxc, dut.rx_clk)
    return line, *await start(dut, PERIOD_PS - 2)


async def expect(monitor, payload, bad=False):
    frame = await monitor.recv(compact=False)
    assert frame.tuser[-1] == bad
    frame.compact()
    assert frame.tdata == payload.ljust(60, b"\0")


@test
async def mac_sends(dut):
    _, source, _ = await start_mac(dut)
    sink = XgmiiSink(dut.xgmii_txd, dut.xgmii_txc, dut.clk)
    for payload in PAYLOADS:
        source.send_nowait(payload)
    frames = [await sink.recv() for _ in PAYLOADS]
    for frame, payload in zip(frames, PAYLOADS, strict=True):
        assert frame == XgmiiFrame.from_payload(payload)
        assert frame.ctrl is None
    assert {frame.start_lane for frame in frames} == {0, 4}
    gaps = [b.sim_time_start - a.sim_time_end for a, b in pairwise(frames)]
    assert 0 <= 12 * len(gaps) - sum(gaps) * 8 / PERIOD_PS <= 3


@test
async def mac_receives(dut):
    line, _, monitor = await start_mac(dut)
    for gap, bad in [(12, False), (5, False), (12, True)]:
        line.ifg, line.enable_dic = gap, gap == 12
        for payload in PAYLOADS:
            frame = XgmiiFrame.from_payload(payload)
            frame.data[-1] ^= bad
            line.send_nowait(frame)
        for payload in PAYLOADS:
            await expect(monitor, payload, bad)


@test
async def mac_answers_a_fault(dut):
    line, _, _ = await start_mac(dut)
    sink = XgmiiSink(dut.xgmii_txd, dut.xgmii_txc, dut.clk)
    line.set_seq_os(1)
    await ClockCycles(dut.clk, 20)
    assert dut.local_fault.value == 1
    assert sink.get_os() == (2, False)


@test
async def loop_through_the_pcs(dut):
    async def cable():
        while True:
            await FallingEdge(dut.clk)
            dut.serdes_rx_header.value = dut.serdes_tx_header.value
            dut.serdes_rx_data.value = dut.serdes_tx_data.value

    cocotb.start_soon(cable())
    source, monitor = await start(dut, PERIOD_PS)
    await RisingEdge(dut.rx_block_lock)
    await ClockCycles(dut.clk, 160)
    for payload in PAYLOADS:
        source.send_nowait(payload)
    for payload in PAYLOADS:
        await expect(monitor, payload)


if __name__ == "__main__":
    for top, names, count in [("ttp_mac", r"\.mac_", 3), ("ttp_mac_pcs", r"\.loop_", 1)]:
        runner = get_runner("icarus")
        sources = list(Path.cwd().glob("*.v"))
        runner.build(sources=sources, hdl_toplevel=top, build_dir=top, timescale=("1ns", "1ps"))
        results = runner.test(Path(__file__).stem, top, test_filter=names)
        assert get_results(results) == (count, 0), "(tests, failures)"
