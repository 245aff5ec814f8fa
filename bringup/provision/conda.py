"""Install conda-forge packages: `conda.py PREFIX CACHE [--no-deps] SPEC...`.

A program of its own, because py-rattler exists only once set-up has fetched it.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def install(prefix: Path, cache: Path, specs: list[str]) -> None:
    gateway = rattler.Gateway(cache_dir=cache / "repodata")
    if specs[0] == "--no-deps":
        found = await gateway.query(["conda-forge"], ["linux-64"], specs[1:], recursive=False)
        records = [max(found[0], key=lambda record: record.build_number)]
    else:
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], specs, gateway, virtual_packages=machine)
    await rattler.install(records, prefix, cache_dir=cache / "packages")


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
    os._exit(0)  # its worker threads can crash the interpreter's shutdown
