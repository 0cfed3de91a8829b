"""The one thing that leans on the private workings of the SDK in the program's own process."""

import asyncio

from ..errors import UnknownSdk


def await_registrations_first() -> None:
    """Spare the SDK work that grows with the square of the stack.

    When the program's code ends, the SDK awaits its calls to the engine and then its Outputs. No call has started by
    then, so it goes straight to the Outputs, and walks all of them each time one resolves. One call, already finished,
    makes it look again.
    """
    try:
        from pulumi.runtime.settings import _get_rpc_manager

        finished = asyncio.get_event_loop().create_future()
        finished.set_result(None)
        _get_rpc_manager().rpcs.append(finished)
    except (ImportError, AttributeError) as error:
        raise UnknownSdk(str(error)) from error
