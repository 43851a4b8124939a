"""Starts the Python workers of a local Spark.

Spark puts a zip of PySpark first on their path, which Python must compile anew for each run. The installed PySpark
is the same code, already compiled.
"""

import runpy
import sys

if __name__ == "__main__":
    sys.path[:] = [entry for entry in sys.path if not entry.endswith(("pyspark.zip", "-src.zip", ".jar"))]
    runpy.run_module("pyspark.daemon", run_name="__main__")
