"""What to tell the operator about a removal that is stuck."""

from ..client.sessions import Api
from ..errors import listing
from .scope import is_active_host, rows

SLOW_SECONDS = 10
"""After this long, a removal is worth the requests that find out what holds it up."""

SEE_PROCESSES = "Rancher lists its unfinished work under Admin > Processes"


def way_out(api: Api) -> str:
    """Containers are stopped and volumes unmounted by a host's agent, so a dead host holds up both."""
    if down := [f"{host.get('hostname')} ({host['id']})" for host in rows(api, "hosts") if not is_active_host(host)]:
        return f"if one of the hosts that are not active is dead, remove it in Rancher: {listing(down)}"
    return SEE_PROCESSES
