"""Fails if a dependency needs a newer Rust than we state, or if our files state different ones."""

import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
command = ["cargo", "metadata", "--format-version=1", "--all-features", "--locked"]
packages = json.loads(subprocess.check_output(command, cwd=ROOT))["packages"]
needs: dict[str, str] = {f"{it['name']} {it['version']}": it["rust_version"] or "1.0" for it in packages}
stated: str = next(it["rust_version"] for it in packages if it["name"] == "perturbine")


def numbers(version: str) -> list[int]:
    return [int(part) for part in f"{version}.0".split(".")[:3]]


faults = [f"{name} needs Rust {need}" for name, need in needs.items() if numbers(need) > numbers(stated)]
for file in ["README.md", "docs/python.md", "docs/r.md", "ffi/r/DESCRIPTION", "ffi/r/configure"]:
    if stated not in (ROOT / file).read_text():
        faults.append(f"{file} does not state Rust {stated}")
if faults:
    raise SystemExit("\n".join(faults))
