"""PySpark's daemon, for the sessions that many tests share. It forks workers that have our libraries imported.

Spark replaces a worker whose task failed, and collects garbage after every task. Both take longer than a tiny task.
"""

import gc
from importlib import import_module

LIBRARIES = ["numba.np.arraymath", "pandas", "pyarrow.compute", "pyarrow.parquet", "scipy.sparse"]

if __name__ == "__main__":
    from pyspark import daemon

    for library in [*LIBRARIES, "pyspark.worker"]:
        import_module(library)
    gc.freeze()
    daemon.manager()
