"""Starts the Python workers of a local Spark.

Spark puts a zip of PySpark first on their path, which Python must compile anew for each run. The installed PySpark
is the same code, already compiled.
"""

import sys
from socket import socket


def main() -> None:
    sys.path[:] = [entry for entry in sys.path if not entry.endswith(("pyspark.zip", "-src.zip", ".jar"))]
    from pyspark import daemon

    run_task = daemon.worker

    def run_quietly(sock: socket, authenticated: bool) -> int:
        try:
            return run_task(sock, authenticated)
        except (ConnectionError, EOFError):  # the JVM has gone, as after Ctrl-C, which deserves no stack trace
            return 1

    daemon.worker = run_quietly
    daemon.manager()


if __name__ == "__main__":
    main()
