#!/usr/bin/env bash
# On Debian or Ubuntu, install bubblewrap, and put Python and the libraries in /opt/course.
set -euo pipefail
cd "$(dirname "$0")"

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install --yes --no-install-recommends bubblewrap ca-certificates python3-venv

# The system's Python may be too old, or a release candidate. It only fetches ours from conda-forge.
fetcher=$(mktemp -d)
python3 -m venv "$fetcher"
"$fetcher/bin/pip" install --no-cache-dir --only-binary :all: py-rattler==0.25.0
RATTLER_CACHE_DIR="$fetcher/cache" "$fetcher/bin/python" - "$(cat python-version.txt)" <<'END'
import asyncio
import os
import sys

import rattler


async def fetch(version):
    machine = rattler.VirtualPackage.detect()
    wanted = [f"python {version}.*", "pip"]
    packages = await rattler.solve(["conda-forge"], wanted, virtual_packages=machine)
    await rattler.install(packages, "/opt/course", show_progress=False)
    os._exit(0)  # in an ordinary exit, its threads race with Python, which sometimes crashes


asyncio.run(fetch(sys.argv[1]))
END
rm -r "$fetcher"

/opt/course/bin/python -m pip install --no-cache-dir --prefer-binary -r requirements.txt
# Students cannot write here, so what is not compiled now is compiled on every run.
/opt/course/bin/python -m compileall -q -x 'site-packages|/tests?/' /opt/course/lib
