"""What the figures were measured on."""

import os
import platform
import re
import subprocess
from datetime import date
from pathlib import Path


def describe() -> dict[str, str]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "date": date.today().isoformat(),
        "cpu": f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores",
        "system": f"{platform.system()} {platform.release()}",
        "redis": subprocess.check_output(["redis-server", "--version"], text=True).split(" sha")[0],
    }
