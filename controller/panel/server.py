"""Runs the panel on a socket until it is told to quit."""

import asyncio
import logging
import socket
import sys
from concurrent.futures import ThreadPoolExecutor, wait

import uvicorn

from controller.panel.app import build
from controller.panel.http import limits
from controller.panel.http.address import Address
from controller.panel.http.auth import Access
from controller.panel.http.listener import Listener
from controller.panel.worker import RobotWorker

# After every read and write the server waits for the interpreter. Python's own 5 ms, times 40
# streams, would hold up Stop behind a simulator that runs flat out.
_SWITCH_S = 0.0002
_SLICE_S = 0.05

# That is how a stream lets go of a reader that has stalled, and no fault.
logging.getLogger("uvicorn.error").addFilter(
    lambda record: "without completing response" not in record.getMessage()
)


class Server:
    def __init__(
        self,
        worker: RobotWorker,
        listener: socket.socket,
        address: Address,
        access: Access | None = None,
    ) -> None:
        app, self.panel = build(worker, address, access or Access())
        self._listener = Listener(listener, self.panel.stream.reading_peers)
        self._uvicorn = uvicorn.Server(
            uvicorn.Config(
                app,
                http="h11",
                ws="none",
                backlog=limits.BACKLOG,
                log_config=None,
                log_level="error",
                access_log=False,
                proxy_headers=False,
                server_header=False,
                timeout_graceful_shutdown=2,
                # Stop is quicker on a connection that is open already.
                timeout_keep_alive=600,
            )
        )
        worker.open()

    def run(self) -> None:
        """Serves until `quit` is called."""
        before_s = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_S)
        try:
            # On the main thread uvicorn would take the signals, close first and stop the arm last.
            with ThreadPoolExecutor(1, "server") as thread:
                serving = thread.submit(self._run_loop)
                try:
                    # In slices, since Windows runs no signal handler during a wait.
                    while not wait([serving], _SLICE_S).done:
                        pass
                finally:
                    self.quit()
            serving.result()
        finally:
            self.panel.worker.close()
            self._listener.close()
            sys.setswitchinterval(before_s)

    def _run_loop(self) -> None:
        # Windows' usual loop closes the listener for good if a client drops while it connects.
        with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        serving = asyncio.create_task(self._uvicorn.serve([self._listener]))
        while not serving.done():
            await asyncio.wait([serving], timeout=_SLICE_S)
            # uvicorn would wait for a reader that has stalled.
            if self._uvicorn.should_exit:
                self._listener.hang_up_on_all()
        await serving

    def quit(self) -> None:
        """Stops the arm, and then the server. Any thread or signal handler may call it."""
        self.panel.worker.closing = True
        self.panel.worker.stop()
        self._uvicorn.should_exit = True
