"""What `import roctx` finds in a recorded Python, whose path has this folder before site-packages.

It takes itself off the path and imports the name again. So any roctx that the program would have
found untraced is the one that it gets, and Furrow's package is the last resort.
"""

import importlib
import importlib.util
import os
import runpy
import sys

_here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if entry != _here]
sys.modules.pop("roctx", None)
if importlib.util.find_spec("roctx") is None:
    sys.path.append(os.path.join(os.path.dirname(_here), "python"))

if __name__ == "__main__":
    runpy.run_module("roctx", run_name="__main__", alter_sys=True)
else:
    importlib.import_module("roctx")  # `import` gives whatever sys.modules has afterwards
