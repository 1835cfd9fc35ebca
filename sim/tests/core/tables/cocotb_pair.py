"""Remote memory against cocotbext-axi's models. Run it in a folder that holds pair.v and core/."""

import logging
import random
import struct
from itertools import count
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, gather
from cocotb_tools.runner import get_results, get_runner
from cocotbext.axi import (
    AxiBus,
    AxiMaster,
    AxiRam,
    AxiResp,
    AxiStreamBus,
    AxiStreamSink,
    AxiStreamSource,
)

# As in pair.toml.
REGION, WRITABLE, READABLE, KEY = 0x9000_0001_0000, 0x4000, 0x5000, 0x5EED
WINDOWS = {1: 0x1000_0000, 2: 0x2000_0000}
WRONG_KEY = 0xF000_0000_0000

LENGTHS = [1, 2, 3, 4, 7, 8, 9, 16, 31, 64, 100, 255, 256, 257, 1100]
WRITE, READ, MESSAGE, ATOMIC, REDUCE = 0, 2, 3, 4, 5
test = cocotb.test(timeout_time=100, timeout_unit="us")
rng = random.Random(6)


class Node:
    """A core with a model on each of its memory ports, and what its memory should hold."""

    def __init__(self, dut, core, peer):
        clocking = dut.clk, dut.rst
        logging.getLogger(f"cocotb.{core._name}").setLevel(logging.WARNING)
        self.manager = AxiMaster(AxiBus.from_prefix(core, "ttp_s_axi_mem"), *clocking)
        self.ram = AxiRam(AxiBus.from_prefix(core, "ttp_m_axi_mem"), *clocking, size=2**48)
        commands = AxiStreamBus.from_prefix(core, "ttp_s_axis_command")
        completions = AxiStreamBus.from_prefix(core, "ttp_m_axis_completion")
        self.commands = AxiStreamSource(commands, *clocking)
        self.completions = AxiStreamSink(completions, *clocking)
        messages = AxiStreamBus.from_prefix(core, "ttp_m_axis_message")
        self.messages = AxiStreamSink(messages, *clocking)
        channels = [self.commands, self.completions, self.messages]
        for port in [self.manager, self.ram]:
            writes, reads = port.write_if, port.read_if
            channels += [writes.aw_channel, writes.w_channel, writes.b_channel]
            channels += [reads.ar_channel, reads.r_channel]
        for channel in channels:
            channel.set_pause_generator(rng.random() < 0.25 for _ in count())
        self.peer, self.window = peer, WINDOWS[peer]
        self.due = bytearray(rng.randbytes(0x8000))
        self.ram.write(REGION, self.due)

    def check(self):
        assert self.ram.read(REGION, len(self.due)) == self.due

    async def command(self, operation, length, remote, local, operand=0):
        """Runs a command that must succeed, and returns its value."""
        head = operation | self.peer << 16 | rng.getrandbits(16) << 48
        await self.commands.send(struct.pack("<QIIQQQ", head, KEY, length, remote, local, operand))
        *rest, value = struct.unpack("<QQQ", (await self.completions.recv()).tdata)
        assert rest == [head, 0]
        return value


async def start(dut):
    dut.rst.value = 1
    Clock(dut.clk, 6400, "ps").start(start_high=False)
    await ClockCycles(dut.clk, 16)
    nodes = Node(dut, dut.one, peer=2), Node(dut, dut.two, peer=1)
    await ClockCycles(dut.clk, 2)
    dut.rst.value = 0
    return nodes


async def store_and_load(node, peer, offset, length, size):
    data = peer.due[offset : offset + length] = rng.randbytes(length)
    assert (await node.manager.write(node.window + offset, data, size=size)).resp == AxiResp.OKAY
    loaded = await node.manager.read(node.window + offset - 1, length + 2, size=size)
    assert (loaded.resp, loaded.data) == (AxiResp.OKAY, peer.due[offset - 1 : offset + length + 1])


@test
async def loads_and_stores_go_both_ways_at_once(dut):
    one, two = await start(dut)
    accesses = []
    for node, peer in [(one, two), (two, one)]:
        # The last one crosses a page, and the short ones also go in narrow beats.
        offset = 0x2000 - 1500
        for length in LENGTHS:
            offset += rng.randrange(2, 10)
            size = rng.randrange(4) if length < 64 else 3
            accesses.append(store_and_load(node, peer, offset, length, size))
            offset += length
    await gather(*accesses)
    one.check()
    two.check()


@test
async def only_what_is_open_can_be_reached(dut):
    one, two = await start(dut)
    for address in [one.window + READABLE, WRONG_KEY, one.window + 0x8000, 0]:
        stored, loaded = await gather(
            one.manager.write(address, b"\xff" * 20), one.manager.read(address, 20)
        )
        assert (stored.resp, loaded.resp) == (AxiResp.DECERR, AxiResp.DECERR)
        assert loaded.data == bytes(20)
    assert (await one.manager.write(one.window + WRITABLE, b"\xff")).resp == AxiResp.DECERR
    loaded = await one.manager.read(one.window + WRITABLE, 20)
    assert (loaded.resp, loaded.data) == (AxiResp.OKAY, two.due[WRITABLE : WRITABLE + 20])
    two.check()


@test
async def commands_copy_add_and_send(dut):
    one, two = await start(dut)
    await one.command(WRITE, 1200, REGION + 0xF03, REGION + 0x6005)
    two.due[0xF03 : 0xF03 + 1200] = one.due[0x6005 : 0x6005 + 1200]
    await one.command(READ, 300, REGION + 0xEFE, REGION + 0x7001)
    one.due[0x7001 : 0x7001 + 300] = two.due[0xEFE : 0xEFE + 300]
    (old,) = struct.unpack_from("<I", two.due, 4)
    assert await one.command(ATOMIC, 4, REGION + 4, 0, operand=77) == old
    struct.pack_into("<I", two.due, 4, (old + 77) % 2**32)
    await one.command(REDUCE, 12, REGION + 0x104, REGION + 0x6001)
    terms = struct.unpack_from("<3I", two.due, 0x104), struct.unpack_from("<3I", one.due, 0x6001)
    struct.pack_into("<3I", two.due, 0x104, *[(a + b) % 2**32 for a, b in zip(*terms, strict=True)])
    await one.command(MESSAGE, 21, 0, REGION + 0x6003)
    message = await two.messages.recv()
    assert (message.tid, message.tdata) == (1, one.due[0x6003 : 0x6003 + 21])
    arrival = struct.unpack("<QII8x", (await two.completions.recv()).tdata)
    assert arrival == (MESSAGE | 1 << 16 | 1 << 40, KEY, 21)
    one.check()
    two.check()


if __name__ == "__main__":
    runner = get_runner("icarus")
    runner.build(
        sources=["pair.v", *Path("core/rtl").glob("*.v")],
        includes=["core"],
        hdl_toplevel="pair",
        timescale=("1ns", "1ps"),
    )
    # Each test has a run of its own, so that it finds the cores' RAMs unknown.
    for name in ["loads_and_stores", "only_what_is_open", "commands"]:
        results = runner.test(Path(__file__).stem, "pair", test_filter=name)
        assert get_results(results) == (1, 0), "(tests, failures)"
