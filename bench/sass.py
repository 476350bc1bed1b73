"""Counts the machine instructions of the CUDA kernels, and works out their occupancy.

usage: sass.py BINARY [--arch sm_90] [--kernels REGEX]

It needs no GPU, only `cuobjdump` and `nvdisasm` on the PATH. For each kernel it lists the loops,
nested as they are in the code. A loop's count is of one pass, without the loops inside it, and with
both sides of every branch. The commonest memory and arithmetic instructions beside it tell what a
pass does: a sweep has one SHFL for each step, and a gather two LDG for each round of entries.
"""

import argparse
import re
import subprocess
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

SHOWN = ("FFMA", "DADD", "LDG", "LDS", "STG", "STS", "SHFL", "BAR")
WARP = 32


@dataclass(frozen=True)
class Multiprocessor:
    """Its limits, from the table of compute capabilities in CUDA's programming guide."""

    warps: int
    blocks: int
    shared_kb: int


MULTIPROCESSORS = {
    "sm_75": Multiprocessor(32, 16, 64),
    "sm_80": Multiprocessor(64, 32, 164),
    "sm_86": Multiprocessor(48, 16, 100),
    "sm_89": Multiprocessor(48, 24, 100),
    "sm_90": Multiprocessor(64, 32, 228),
}


def round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


def resident_warps(arch: str, threads: int, registers: int, shared_bytes: int) -> int:
    limits = MULTIPROCESSORS[arch]
    warps = threads // WARP
    # Each quarter of a multiprocessor has 16,384 registers, and gives a warp 256 at a time.
    by_registers = 4 * (16384 // round_up(registers * WARP, 256)) // warps
    # From sm_80 on, CUDA keeps 1 KB for each block. On sm_90, cuobjdump has counted that in.
    taken = shared_bytes + (1024 if arch in ("sm_80", "sm_86", "sm_89") else 0)
    by_shared = limits.shared_kb * 1024 // round_up(max(taken, 1), 256 if arch == "sm_75" else 128)
    return warps * min(limits.warps // warps, limits.blocks, by_registers, by_shared)


def dump(binary: Path, arch: str, option: str) -> str:
    return subprocess.check_output(["cuobjdump", "-arch", arch, option, binary], text=True)


def short_name(symbol: str) -> str:
    name = subprocess.check_output(["c++filt", "--no-params", symbol], text=True)
    return name.strip().rpartition("namespace)::")[2]


def print_loops(code: str) -> None:
    lines = re.findall(r"/\*([0-9a-f]{4,})\*/\s+(?:@!?\w+ )?([A-Z0-9]+)(.*?);", code)
    operations = {int(address, 16): operation for address, operation, _ in lines}
    # A loop ends at the last branch back to its start. What follows the last EXIT is taken only by
    # a warp that has diverged, or for a division of extreme numbers.
    end = max(address for address, operation in operations.items() if operation == "EXIT")
    loops = {-1: end}
    for address, operation, operands in lines:
        target = re.search(r"0x([0-9a-f]+)\s*$", operands)
        if operation == "BRA" and target and int(target[1], 16) < int(address, 16) <= end:
            loops[int(target[1], 16)] = int(address, 16)
    for first, last in sorted(loops.items()):
        inner = [(a, b) for a, b in loops.items() if first < a and b <= last]
        depth = sum(a < first and last <= b for a, b in loops.items())
        counts = Counter(
            operation
            for address, operation in operations.items()
            if first <= address <= last and not any(a <= address <= b for a, b in inner)
        )
        label = "  " * depth + ("loop" if first >= 0 else "once")
        shown = ", ".join(f"{counts[name]} {name}" for name in SHOWN if counts[name])
        print(f"  {label:<14}{counts.total():>5}   {shown}")


def main() -> None:
    parser = argparse.ArgumentParser(description="Counts the instructions of the CUDA kernels.")
    parser.add_argument("binary", type=Path)
    parser.add_argument("--arch", choices=MULTIPROCESSORS, default="sm_90")
    parser.add_argument("--kernels", default="_kernel", help="a pattern in their names")
    arguments = parser.parse_args()
    binary, arch = arguments.binary, arguments.arch

    usage = re.findall(
        r"Function (\S+):\s+REG:(\d+) STACK:(\d+) SHARED:(\d+)", dump(binary, arch, "-res-usage")
    )
    # A kernel's launch bound is its block size.
    bound = r"^\.nv\.info\.(\S+)$(?:(?!^\.).)*?EIATTR_MAX_THREADS.*?Value:\s+(0x\w+)"
    threads = dict(re.findall(bound, dump(binary, arch, "-elf"), re.DOTALL | re.MULTILINE))
    listings = re.split(r"Function : (\S+)", dump(binary, arch, "-sass"))
    code = dict(zip(listings[1::2], listings[2::2], strict=True))
    for symbol, registers, stack, shared in usage:
        name = short_name(symbol)
        if symbol not in threads or not re.search(arguments.kernels, name):
            continue
        block = int(threads[symbol], 16)
        warps = resident_warps(arch, block, int(registers), int(shared))
        print(
            f"{name}: {block} threads, {registers} registers, {stack} bytes of stack and {shared} "
            f"shared; {warps} of {MULTIPROCESSORS[arch].warps} warps resident"
        )
        print_loops(code[symbol])


if __name__ == "__main__":
    main()
