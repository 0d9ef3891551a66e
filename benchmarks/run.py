"""Run every benchmark, or those named. Each is also a script of its own."""

import subprocess
import sys
from pathlib import Path

EVERY = ["speed", "service", "matching", "fit_matcher", "liveness", "fusion", "site_rates", "faces", "face_and_fingers"]

failed = []
for name in sys.argv[1:] or EVERY:
    print(f"\n## {name}\n", flush=True)
    if subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")]).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)
