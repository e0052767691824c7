"""PVCs of the test cluster that are folders of this machine, and a relay that spoils connections to the cluster."""

import contextlib
import hashlib
import os
import select
import socket
import ssl
import threading

from support.api import server_tls
from support.cluster import admin_token, kubeconfig, kubectl, write_kubeconfig

BUSYBOX_IMAGE = "lab.test/pause:1"


@contextlib.contextmanager
def claim(namespace, folder, name="data", mode="ReadWriteOnce"):
    folder.mkdir()
    folder.chmod(0o777)
    volume = f"{namespace.name}-{name}"
    shared = {"accessModes": [mode], "storageClassName": ""}
    namespace.create(
        {
            "apiVersion": "v1",
            "kind": "PersistentVolume",
            "metadata": {"name": volume},
            "spec": {**shared, "capacity": {"storage": "4Gi"}, "hostPath": {"path": str(folder)}},
        },
        {
            "apiVersion": "v1",
            "kind": "PersistentVolumeClaim",
            "metadata": {"name": name},
            "spec": {**shared, "volumeName": volume, "resources": {"requests": {"storage": "4Gi"}}},
        },
    )
    try:
        namespace.kubectl("wait", f"pvc/{name}", "--for=jsonpath={.status.phase}=Bound", "--timeout=120s")
        yield folder
    finally:
        kubectl("delete", "pv", volume, "--wait=false")


def pod_with_claim(name, claim_name="data", **settings):
    """A pod that does nothing, and has the PVC at /data."""
    container = {
        "name": "main",
        "image": BUSYBOX_IMAGE,
        "command": ["sleep", "3600"],
        "volumeMounts": [{"name": "data", "mountPath": "/data"}],
    }
    volume = {"name": "data", "persistentVolumeClaim": {"claimName": claim_name}}
    spec = {"containers": [container], "volumes": [volume], "terminationGracePeriodSeconds": 0, **settings}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec}


def write_small_files(folder, count):
    for n in range(count):
        (folder / f"{n // 100}").mkdir(parents=True, exist_ok=True)
        (folder / f"{n // 100}/{n}").write_bytes(os.urandom(n % 20_000))


def write_large_file(path, mebibytes):
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "wb") as file:
        for _ in range(mebibytes):
            file.write(os.urandom(1 << 20))
        file.write(b"an odd end")


def digests(folder):
    """Every file below `folder`, hidden ones too."""
    found = {}
    for path in folder.rglob("*"):
        if path.is_file():
            digest = hashlib.sha1()
            with open(path, "rb") as file:
                while block := file.read(1 << 20):
                    digest.update(block)
            found[str(path.relative_to(folder))] = digest.hexdigest()
    return found


class SpoilingRelay:
    """Stands between `train` and the API server, and can change what passes."""

    def __init__(self, train):
        self.api_tls = ssl.create_default_context(cafile=kubeconfig().parent / "ca.crt")
        self.listener = socket.create_server(("127.0.0.1", 0))
        # Takes each piece of a connection that has carried a MiB in that direction. None cuts the connection.
        self.spoil = lambda piece: piece
        url = f"https://127.0.0.1:{self.listener.getsockname()[1]}"
        train.env["KUBECONFIG"] = str(write_kubeconfig(train.home / "relayed", {"token": admin_token()}, server=url))
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self.relay, args=(self.listener.accept()[0],), daemon=True).start()

    def relay(self, client):
        with (
            contextlib.suppress(OSError),
            server_tls().wrap_socket(client, server_side=True) as near,
            self.api_tls.wrap_socket(socket.create_connection(("127.0.0.1", 6443)), server_hostname="localhost") as far,
        ):
            other = {near: far, far: near}
            carried = {near: 0, far: 0}
            while True:
                for end in [end for end in other if end.pending()] or select.select(list(other), [], [])[0]:
                    piece = receive_now(end)
                    if piece is None:
                        continue
                    carried[end] += len(piece)
                    if carried[end] > 1 << 20 and len(piece) > 8000:
                        piece = self.spoil(piece)
                    if not piece:
                        return
                    other[end].sendall(piece)

    def close(self):
        self.listener.close()


def receive_now(end):
    """None if what had arrived was only for TLS itself."""
    end.setblocking(False)
    try:
        return end.recv(65536)
    except ssl.SSLWantReadError:
        return None
    finally:
        end.setblocking(True)
