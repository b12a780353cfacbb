"""IPython for a student's process. Installing, shell commands and plotting back ends do nothing."""

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magics.script import ScriptMagics
from IPython.utils.text import SList
from traitlets.config import Config

IDLE_LINES = "pip conda mamba micromamba uv matplotlib load_ext reload_ext autoreload aimport"

SHELL = InteractiveShell.instance(config=Config({"HistoryManager": {"enabled": False}}))


def _no_output(*args: object, **kwargs: object) -> SList:
    return SList()


def _pylab(line: str) -> None:
    exec("from matplotlib.pylab import *; from numpy import *", SHELL.user_ns)


for name in [*IDLE_LINES.split(), "sx", "sc", "system"]:
    SHELL.register_magic_function(_no_output, "line", name)
for name in [*ScriptMagics().script_magics, "script", "sx", "system", "!"]:
    SHELL.register_magic_function(_no_output, "cell", name)
SHELL.register_magic_function(_pylab, "line", "pylab")
for name in ("system", "getoutput", "showtraceback", "showsyntaxerror"):
    setattr(SHELL, name, _no_output)
