"""The app through a real sshd, which the test starts on loopback with keys of its own."""

import os
import shlex
import shutil
import socket
import subprocess
from contextlib import closing

import pytest

from tests.runner.bench import WORKBENCH, study, until
from tests.runner.terminal import Terminal

pytestmark = pytest.mark.slow

SERVER = """
ListenAddress 127.0.0.1:{port}
HostKey {folder}/host
AuthorizedKeysFile {folder}/user.pub
PidFile {folder}/sshd.pid
AuthenticationMethods publickey
DisableForwarding yes
PermitUserRC no
StrictModes no
"""
CLIENT = """
Port {port}
IdentityFile {folder}/user
IdentityAgent none
UserKnownHostsFile {folder}/known
StrictHostKeyChecking yes
BatchMode yes
RequestTTY force
"""


@pytest.fixture
def ssh(tmp_path):
    """The command that logs in."""
    sshd = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
    if not (sshd and shutil.which("ssh")):
        pytest.skip("needs OpenSSH's server and client, which .ci/with-slurm installs")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", tmp_path / key], check=True)
    (tmp_path / "known").write_text(f"[127.0.0.1]:{port} {(tmp_path / 'host.pub').read_text()}")
    for name, text in (("server", SERVER), ("client", CLIENT)):
        (tmp_path / name).write_text(text.format(port=port, folder=tmp_path))
    command = [sshd, "-f", tmp_path / "server"]
    if (trial := subprocess.run([*command, "-t"], capture_output=True, text=True)).returncode:
        pytest.skip(f"sshd cannot start here, as it can in .ci/with-slurm: {trial.stderr.strip()}")
    with subprocess.Popen([*command, "-D", "-e"]) as server:
        try:
            until((tmp_path / "sshd.pid").exists)
            yield "ssh", "-F", tmp_path / "client", "127.0.0.1"
        finally:
            server.terminate()


@pytest.mark.parametrize("shell", ["exec", "trap '' HUP;"], ids=["with SIGHUP", "without"])
def test_a_run_survives_the_connection_being_cut(bench, ssh, shell):
    bench.gate.touch()
    run_ids = bench.submit(study("act=gate", folds=4), workers=1)
    bench.client.settle(bench.client.cancel(run_ids))
    bench.client.close()
    until(lambda: not bench.processes())  # so that the next runner is the session's
    bench.gate.write_text(str(len(bench.trace("start")) + 1))
    variables = {**bench.workspace.environment(), "WORKBENCH_IDLE_SECONDS": 0}
    app = shlex.join(["env", *(f"{name}={value}" for name, value in variables.items()), *WORKBENCH])

    with closing(Terminal(*ssh, f"{shell} {app}")) as terminal:
        terminal.expect(run_ids[0])
        terminal.press("r")
        terminal.expect("1/4")
        terminal.expect("classifying")
        session = bench.runner().parent()
        assert "SSH_TTY" in session.environ()
    until(lambda: session not in bench.processes())
    assert bench.computing()
    bench.gate.unlink()
    until(lambda: bench.sql("SELECT status FROM runs") == [("done",)])  # with no client at all

    [run] = bench.client.store.runs()
    with closing(Terminal(*ssh, app)) as terminal:
        terminal.expect(f"{100 * run.score:.1f}")
        terminal.press("q")
        assert terminal.process.wait(60) == 0
