"""Someone else at the Rancher UI: plain HTTP that shares nothing with the code under test."""

import ssl
import time

import httpx


def eventually(check, seconds=60):
    """The first truthy result of `check`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class Admin:
    def __init__(self, url, token, ca_certs=None, *, insecure=False):
        credentials = httpx.BasicAuth(*token.split(":", 1))
        verify = not insecure and ssl.create_default_context(cadata=ca_certs)
        self.http = httpx.Client(base_url=url, auth=credentials, verify=verify, timeout=60)

    @classmethod
    def of(cls, sim):
        return cls(sim.url, sim.admin_token(), sim.ca_certs)

    def get(self, path):
        """The object, or None if it is missing."""
        response = self.http.get(path)
        return None if response.status_code == 404 else self._body(response)

    def list(self, path):
        return self.get(path)["data"]

    def post(self, path, body=None):
        return self._body(self.http.post(path, json=body or {}))

    def put(self, path, body):
        return self._body(self.http.put(path, json=body))

    def patch(self, path, body):
        return self._body(self.http.patch(path, json=body, headers={"Content-Type": "application/merge-patch+json"}))

    def delete(self, path):
        return self._body(self.http.delete(path))

    @staticmethod
    def _body(response):
        assert response.is_success, f"{response.request.method} {response.url}: {response.status_code} {response.text}"
        return response.json() if response.content else {}
