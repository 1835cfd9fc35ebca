"""One core under cocotb. Python is its user, its CPU and its network.

The core sends to its own address, and the network returns every frame that it does not lose.
"""

import random
import re
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from cocotb_tools.runner import get_results, get_runner
from cocotbext.axi import (
    AxiLiteBus,
    AxiLiteMaster,
    AxiStreamBus,
    AxiStreamFrame,
    AxiStreamSink,
    AxiStreamSource,
)

CORE = Path(__file__).resolve().parent / "build/core"
PREFIX, NODE = 0x98ED5C, 1
DEFINES = re.findall(r"TTP_ADDR_(\w+) (0x\w+)u", (CORE / "ttp_core.h").read_text())
ADDRESS = {name.lower(): int(address, 16) for name, address in DEFINES}
# In ticks of 16 cycles, so that the simulation is short.
TIMERS = {"tick_cycles": 16, "max_frame_age": 1, "first_timeout": 32}


async def network(from_core, to_core, loss, rng):
    while True:
        frame = await from_core.recv()
        if rng.random() >= loss:
            await to_core.send(frame.tdata)


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def packets_survive_a_lossy_network(dut):
    rng = random.Random(1)
    dut.local_mac.value = PREFIX << 24 | NODE
    dut.mac_down.value = 0
    dut.m_axis_event_tready.value = 1
    dut.rst.value = 1
    Clock(dut.clk, 6400, unit="ps").start()
    await ClockCycles(dut.clk, 16)

    def stream(kind, prefix):
        return kind(AxiStreamBus.from_prefix(dut, prefix), dut.clk, dut.rst)

    sender, reader = stream(AxiStreamSource, "s_axis_vc0"), stream(AxiStreamSink, "m_axis_vc0")
    from_core, to_core = stream(AxiStreamSink, "m_axis_mac"), stream(AxiStreamSource, "s_axis_mac")
    registers = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), dut.clk, dut.rst)
    cocotb.start_soon(network(from_core, to_core, 0.1, rng))
    dut.rst.value = 0

    assert await registers.read_dword(ADDRESS["magic"]) == int.from_bytes(b"TTPG", "big")
    for name, value in TIMERS.items():
        await registers.write_dword(ADDRESS[name], value)

    packets = [rng.randbytes(rng.randint(1, 300)) for _ in range(30)]
    for packet in packets:
        await sender.send(AxiStreamFrame(packet, tdest=NODE))
    for packet in packets:
        received = await reader.recv()
        assert (received.tdata, received.tid) == (packet, NODE)
    assert await registers.read_dword(ADDRESS["rx_payloads"]) == len(packets)
    assert await registers.read_dword(ADDRESS["tx_replays"]) > 0


if __name__ == "__main__":
    runner = get_runner("icarus")
    runner.build(
        sources=[CORE / name for name in (CORE / "ttp_core.f").read_text().split()],
        hdl_toplevel="ttp_core",
        build_dir=CORE.parent / "sim",
        timescale=("1ns", "1ps"),
    )
    tests, failures = get_results(runner.test(hdl_toplevel="ttp_core", test_module="test_core"))
    raise SystemExit(tests == 0 or failures > 0)
