"""How a job starts. Nothing here looks up a name, or uses the machine's own network."""

import socket
import subprocess
import sys

import jax
import pytest
from jax._src.clusters import ClusterEnv

from paracore.errors import InputError
from paracore.runtime import hosts

NAMES = {"debian": "127.0.1.1", "other": "192.0.2.7"}


@pytest.fixture
def asked(monkeypatch):
    def look_up(host, _):
        if host not in NAMES:
            raise socket.gaierror
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (NAMES[host], 0))]

    given = {}
    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(jax.distributed, "initialize", lambda *_, **named: given.update(named))
    return given


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::1]", "other", "unpublished"])
def test_the_coordinator_listens_only_where_it_is_dialled(asked, host):
    hosts.join(f"{host}:1234", 2, 0, detect=False)
    assert asked["coordinator_bind_address"] == f"{host}:1234"


def test_a_hosts_name_that_maps_to_loopback_is_not_bound(asked):
    hosts.join("debian:1234", 2, 0, detect=False)
    assert asked["coordinator_bind_address"] is None


def test_the_user_may_say_where_to_listen(asked, monkeypatch):
    monkeypatch.setenv("JAX_COORDINATOR_BIND_ADDRESS", "127.0.0.2:1234")
    hosts.join("other:1234", 2, 0, detect=False)
    assert asked["coordinator_bind_address"] is None


def test_a_coordinator_needs_a_port(asked):
    with pytest.raises(InputError, match="takes HOST:PORT, not 'other'"):
        hosts.join("other", 2, 0, detect=False)


@pytest.mark.parametrize(("tasks", "visible"), [(2, []), (16, [0])])
def test_under_slurm_a_hosts_only_process_keeps_every_gpu(asked, monkeypatch, tasks, visible):
    job = {"JOB_ID": 1, "STEP_NODELIST": "localhost", "STEP_NUM_NODES": 2, "NTASKS": tasks}
    for name, value in (job | {"PROCID": 0, "LOCALID": 0}).items():
        monkeypatch.setenv(f"SLURM_{name}", str(value))
    hosts.join(None, None, None, detect=True)
    ids = asked["local_device_ids"]
    found = ClusterEnv.auto_detect_unset_distributed_params(None, None, None, ids, "slurm", 1)
    assert found[1:] == (tasks, 0, visible)


def test_a_coordinator_whose_name_maps_to_debians_address_answers_on_another():
    """It listens on every interface, so it runs in a network namespace with only loopback."""
    private = ["unshare", "--user", "--map-root-user", "--net", "sh", "-ec"]
    if subprocess.run(["sh", "-c", '"$@"', "sh", *private, "ip link set lo up"]).returncode:
        pytest.skip("this machine cannot make a network namespace")
    program = "import sys, jax; from paracore.runtime import hosts; "
    program += "hosts.join(sys.argv[1], 2, int(sys.argv[2]), detect=False); "
    # Both processes share a pipe, so each writes its words in one piece.
    program += "sys.stdout.write(f'{jax.process_index()} of {jax.process_count()};')"
    script = """ip link set lo up
    timeout 90 "$0" -c "$1" 127.0.1.1:8476 0 &
    timeout 90 "$0" -c "$1" 127.0.0.2:8476 1
    wait $!"""
    done = subprocess.run([*private, script, sys.executable, program], capture_output=True)
    assert done.returncode == 0, done.stderr
    assert b"0 of 2" in done.stdout and b"1 of 2" in done.stdout
