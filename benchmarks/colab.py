"""Install the course among Colab's packages, see that none changes, and run chapters there.

    python benchmarks/colab.py PYTHON WHEEL [CHAPTER.ipynb ...]

PYTHON is a Python 3.13, as on Colab. The versions are from pip-freeze.txt in the GitHub repository
googlecolab/backend-info, at commit 003ff57: those that the course or a kernel needs.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

FREEZE = """
anywidget==0.9.21 attrs==26.1.0 autograd==1.9.1 backcall==0.2.0 charset-normalizer==3.4.9
cloudpickle==3.1.2 contourpy==1.4.0 cycler==0.12.1 debugpy==1.8.15 decorator==4.4.2
entrypoints==0.4.2 et-xmlfile==2.0.0 fastjsonschema==2.22.2 fonttools==4.67.0 ipykernel==6.17.1
ipython==7.34.0 ipython-genutils==0.2.0 ipywidgets==7.7.1 jinja2==3.1.6 joblib==1.6.0
jsonschema==4.26.0 jsonschema-specifications==2025.9.1 jupyter-client==7.4.9 jupyter-core==5.9.1
jupyter-server==2.20.0 jupyterlab-widgets==3.0.17 kiwisolver==1.5.1
llvmlite==0.44.0 markupsafe==3.0.4 matplotlib==3.10.0 matplotlib-inline==0.2.2 nbclassic==1.3.3
nbclient==0.10.4 nbconvert==7.17.2 nbformat==5.11.1 nest-asyncio==1.6.0 notebook==6.5.7
numba==0.61.2 numpy==2.1.3 openpyxl==3.1.5 packaging==26.3 pandas==2.2.3 parso==0.8.7
pexpect==4.9.0 pickleshare==0.7.5 pillow==11.3.0 platformdirs==4.13.6 prompt-toolkit==3.0.53
psutil==5.9.5 psygnal==0.16.1 pygments==2.21.0 pyparsing==3.3.3 python-dateutil==2.9.0.post0
pytz==2025.2 pyzmq==27.0.2 referencing==0.37.0 rpds-py==2026.9.1 scikit-learn==1.6.1 scipy==1.16.3
setuptools==80.10.2 six==1.17.0 threadpoolctl==3.7.0 tornado==6.6 tqdm==4.67.3
traitlets==5.7.1 typing-extensions==4.16.0 tzdata==2026.5 tzlocal==5.4.5
wcwidth==0.9.4 widgetsnbextension==3.6.10
"""
COLAB = dict(pin.split("==") for pin in FREEZE.split())


def main(base_python, wheel, *chapters):
    with tempfile.TemporaryDirectory() as folder:
        scripts = Path(folder, "bin")
        python = scripts / "python"

        def installed():
            listing = subprocess.check_output([python, "-m", "pip", "freeze"], text=True)
            return set(listing.splitlines())

        subprocess.run([base_python, "-m", "venv", folder], check=True)
        uv = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--python", python]
        subprocess.run([*uv, *FREEZE.split()], check=True)
        before = installed()
        subprocess.run([python, "-m", "pip", "install", "--quiet", wheel], check=True)
        after = installed()
        print(f"Changed: {sorted(before - after)}\nAdded: {sorted(after - before)}", flush=True)
        for chapter in chapters:
            subprocess.run([scripts / "jupyter-execute", chapter], check=True)
    return bool(before - after)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
