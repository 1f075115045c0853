"""Install the product outside the checkout, from a wheel and from a git URL, and see that each one serves its pages.

Usage: python .ci/try_install.py SCRATCH_FOLDER
"""

import os
import re
import socket
import subprocess
import sys
import sysconfig
import time
import venv
from pathlib import Path

import requests

CHECKOUT = Path(__file__).resolve().parent.parent


def install(source, folder):
    """The product alone goes in: its dependencies are borrowed from this environment, which has them already."""
    venv.create(folder)
    python = folder / "bin" / "python"
    pip = [sys.executable, "-m", "pip", "--python", python]
    subprocess.run([*pip, "install", "--quiet", "--no-deps", source], check=True)
    next(folder.glob("lib/*/site-packages")).joinpath("borrowed.pth").write_text(sysconfig.get_path("purelib"))
    where = subprocess.check_output(
        [python, "-c", "import annotator; print(annotator.__file__)"], cwd=folder, text=True
    )
    assert where.startswith(str(folder)), where


def try_serving(folder, data):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command, url = folder / "bin" / "pertinent", f"http://127.0.0.1:{port}"
    options = {"cwd": folder, "env": {**os.environ, "PERTINENT_DATA": str(data)}}
    if not data.exists():
        subprocess.run([command, "demo"], check=True, stdout=subprocess.DEVNULL, **options)
    server = subprocess.Popen([command, "serve", "--port", str(port)], stdout=subprocess.DEVNULL, **options)
    try:
        for _ in range(600):
            assert server.poll() is None, "The server stopped."
            try:
                page = requests.get(url, timeout=60)
                break
            except requests.ConnectionError:
                time.sleep(0.1)
        page.raise_for_status()
        linked = re.findall(r'"(/static/[^"]+)"', page.text)
        assert any(path.endswith(".css") for path in linked)
        ours = [f"/{path.relative_to(CHECKOUT)}" for path in CHECKOUT.glob("static/*/*.*")]
        for path in {*linked, *ours}:
            requests.get(url + path, timeout=60).raise_for_status()
    finally:
        server.terminate()
        server.wait()


if __name__ == "__main__":
    scratch = Path(sys.argv[1]).resolve()
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", scratch, CHECKOUT], check=True)
    for name, source in {"wheel": next(scratch.glob("*.whl")), "git": f"git+{CHECKOUT.as_uri()}"}.items():
        install(source, scratch / name)
        try_serving(scratch / name, scratch / "data")
        print(f"Installed from {name}: pages, styles and scripts are served.")
