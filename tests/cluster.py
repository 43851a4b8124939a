"""The compose file's cluster on loopback. Its workers have the libraries, but not this project."""

import json
import os
import random
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import threading
import time
import urllib.request
import venv
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pyspark
import pytest
import yaml

ROOT = Path(__file__).parent.parent
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
SPARK_HOME = Path(pyspark.__file__).parent


def python_with_libraries(folder):
    """A new environment that borrows our libraries. Their .pth files are not run, so the project is absent."""
    venv.create(folder, symlinks=True)
    packages = next(folder.glob("lib/python*/site-packages"))
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin/python"


def free_port():
    """One below those that the system hands out, since another process could get such a one before our server does."""
    while True:
        port = random.SystemRandom().randrange(20_000, 32_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return str(port)


def environment_without_project():
    """Ours, less the settings by which a process could find this checkout or our Python."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("PYSPARK", "PYTHONPATH"))}
    return inherited | {"SPARK_LOCAL_IP": "127.0.0.1"}


def end(process):
    """Kill a process that we started, with its descendants."""
    with suppress(psutil.NoSuchProcess):
        for member in [*psutil.Process(process.pid).children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)


@dataclass
class Cluster:
    folder: Path
    environment: dict
    port: str
    web_port: str
    workers: list

    def command(self, text, work="work"):
        """A command of the compose file, with only its hosts, ports and paths changed."""
        for old, new in {
            "master:7077": f"127.0.0.1:{self.port}",
            "--host master --port 7077": f"--host 127.0.0.1 --port {self.port}",
            "--webui-port 8080": f"--webui-port {self.web_port}",
            "/tmp/spark": shlex.quote(str(self.folder / work)),
            "/app": shlex.quote(str(ROOT)),
        }.items():
            text = text.replace(old, new)
        program, *arguments = shlex.split(text.removeprefix("as-owner "))
        return [str(SPARK_HOME / "bin" / program), *arguments]

    def submit(self, *arguments, job="build", conf=()):
        program, *rest = self.command(SERVICES["build"]["entrypoint"].replace("build.py", f"{job}.py"))
        # Unlike in the containers, the workers may register after a small job has finished.
        settings = [
            "spark.ui.enabled=false",
            "spark.scheduler.minRegisteredResourcesRatio=1",
            "spark.cores.max=2",
            *conf,
        ]
        options = [word for setting in settings for word in ("--conf", setting)]
        environment = self.environment | {"PYTHONPATH": str(ROOT)}  # reaches the driver only
        return subprocess.Popen(
            [program, *options, *rest, *map(str, arguments)],
            env=environment, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
        )  # fmt: skip

    def run(self, *arguments, **options):
        process = self.submit(*arguments, **options)
        output = process.communicate(timeout=1800)[0]
        assert process.returncode == 0, output[-4000:]
        return output

    def alive(self):
        with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{self.web_port}/json/", timeout=5) as page:
            return json.load(page)["aliveworkers"]


@contextmanager
def standalone(folder):
    python = python_with_libraries(folder / "env")
    environment = environment_without_project() | SERVICES["master"]["environment"]
    assert subprocess.run([python, "-c", "import dt"], env=environment, cwd=folder, capture_output=True).returncode
    environment |= {"SPARK_HOME": str(SPARK_HOME), "SPARK_LOCAL_HOSTNAME": "127.0.0.1"}
    environment |= {"PYSPARK_PYTHON": str(python), "PYSPARK_DRIVER_PYTHON": sys.executable}
    environment |= {"SPARK_LOCAL_DIRS": str(folder / "shuffle"), "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1"}
    cluster = Cluster(folder, environment, free_port(), free_port(), [])
    started = []
    try:
        for name in ("master", "worker-1", "worker-2"):
            with (folder / f"{name}.log").open("w") as log:
                command = cluster.command(SERVICES[name]["command"], name)
                started.append(subprocess.Popen(command, env=environment, cwd=folder, stdout=log, stderr=log))
            wait_for(lambda: cluster.alive() is not None)
        cluster.workers += started[1:]
        wait_for(lambda: cluster.alive() == 2)
        yield cluster
    finally:
        for process in started:
            end(process)


@contextmanager
def connect_server(folder):
    """The address of a Spark Connect server on loopback. Like the cluster's workers, it lacks this project."""
    port = free_port()
    environment = environment_without_project() | {"SPARK_HOME": str(SPARK_HOME)}
    environment |= {"PYSPARK_PYTHON": str(python_with_libraries(folder / "env"))}
    shutil.copy(ROOT / "tests/spark_daemon.py", next(folder.glob("env/lib/python*/site-packages")))
    settings = {
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.python.daemon.module": "spark_daemon",
        "spark.ui.enabled": "false",
    }
    command = [SPARK_HOME / "bin/spark-submit", "--master", "local[2]"]
    for name, value in settings.items():
        command += ["--conf", f"{name}={value}"]
    command += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"]
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, env=environment, cwd=folder, stdout=log, stderr=log)
    try:
        wait_for(lambda: server.poll() is not None or is_listening(port))
        assert server.poll() is None, (folder / "log").read_text()
        yield f"sc://127.0.0.1:{port}"
    finally:
        end(server)


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", int(port))) == 0


def interrupted(engine, folder):
    """Press Ctrl-C during a task of the engine, which would go on for a minute."""

    def slow(_):
        (folder / "started").touch()
        time.sleep(60)

    def press():
        wait_for((folder / "started").exists)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    threading.Thread(target=press, daemon=True).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            engine.map("slow", slow, [0])
    finally:
        signal.signal(signal.SIGINT, before)
