"""`python -m rancher_sim`: print how to reach a fresh simulated Rancher, then serve until stopped."""

from __future__ import annotations

import argparse
import json
import signal
import threading

from rancher_sim import Simulator


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m rancher_sim", description="A test double of Rancher, on loopback.")
    parser.add_argument("--generation", type=int, choices=(1, 2), default=2, help="Rancher 1.6 or Rancher 2 (default)")
    parser.add_argument("--version", help="the release to imitate, such as v2.12.3")
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("--plain-http", action="store_true", help="serve Rancher 2 without TLS")
    options = parser.parse_args()

    stopped = threading.Event()
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, lambda *_: stopped.set())
    try:
        sim = Simulator(options.generation, version=options.version, port=options.port, plain_http=options.plain_http)
    except (ValueError, OverflowError, OSError) as error:
        parser.error(str(error))
    with sim:
        access = {"url": sim.url, "ca_certs": sim.ca_certs, "initial_password": sim.initial_password}
        print(json.dumps(access), flush=True)
        stopped.wait()


if __name__ == "__main__":
    main()
