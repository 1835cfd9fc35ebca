"""The gigabit MAC against cocotbext-eth's RGMII models. Run it in a folder that holds the Verilog."""

import random
from itertools import pairwise
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotb_tools.runner import get_results, get_runner
from cocotbext.axi import AxiStreamBus, AxiStreamMonitor, AxiStreamSource
from cocotbext.eth import GmiiFrame, RgmiiSink, RgmiiSource

PERIOD_PS = 8000
PAYLOADS = [random.Random(n).randbytes(n) for n in [1, 14, *range(57, 66), 130, 1514, 60]]
test = cocotb.test(timeout_time=200, timeout_unit="us")


async def start(dut):
    """Resets the design, and returns the models on its four sides."""
    Clock(dut.clk, PERIOD_PS, "ps").start()
    Clock(dut.rxc, PERIOD_PS - 2, "ps").start()
    source = AxiStreamSource(AxiStreamBus.from_prefix(dut, "tx"), dut.clk, dut.rst)
    line = RgmiiSource(dut.rxd, dut.rx_ctl, dut.rxc)
    dut.rst.value = 1
    await ClockCycles(dut.clk, 17)
    dut.rst.value = 0
    monitor = AxiStreamMonitor(AxiStreamBus.from_prefix(dut, "rx"), dut.rxc)
    return source, RgmiiSink(dut.txd, dut.tx_ctl, dut.txc), line, monitor


@test
async def sends(dut):
    source, sink, _, _ = await start(dut)
    for payload in PAYLOADS:
        source.send_nowait(payload)
    frames = [await sink.recv() for _ in PAYLOADS]
    for frame, payload in zip(frames, PAYLOADS, strict=True):
        assert frame == GmiiFrame.from_payload(payload)
        assert frame.error is None
    for first, second in pairwise(frames):
        assert second.sim_time_start - first.sim_time_start == (len(first) + 12) * PERIOD_PS


@test
async def ends_a_frame_that_runs_dry(dut):
    source, sink, _, _ = await start(dut)
    source.send_nowait(bytes(100))
    source.send_nowait(PAYLOADS[-1])
    await RisingEdge(dut.tx_tready)
    await ClockCycles(dut.clk, 70)
    source.pause = True
    await ClockCycles(dut.clk, 2)
    source.pause = False
    assert (await sink.recv()).error[-1]
    assert await sink.recv() == GmiiFrame.from_payload(PAYLOADS[-1])


@test
async def receives(dut):
    _, _, line, monitor = await start(dut)
    for gap, bad in [(12, False), (4, False), (12, True)]:
        line.ifg = gap
        for payload in PAYLOADS:
            frame = GmiiFrame.from_payload(payload)
            frame.data[-1] ^= bad
            line.send_nowait(frame)
        for payload in PAYLOADS:
            frame = await monitor.recv(compact=False)
            assert frame.tuser[-1] == bad
            assert frame.tdata == payload.ljust(60, b"\0")


if __name__ == "__main__":
    runner = get_runner("icarus")
    sources = list(Path.cwd().glob("*.v"))
    runner.build(sources=sources, hdl_toplevel="gigabit_pins", timescale=("1ns", "1ps"))
    results = runner.test(Path(__file__).stem, "gigabit_pins")
    assert get_results(results) == (3, 0), "(tests, failures)"
