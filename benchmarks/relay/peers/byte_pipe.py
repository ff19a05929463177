"""The floor: copies the upstream's bytes to the client, and reads none of them."""

import asyncio
import os
import sys
from urllib.parse import urlsplit

import uvloop

UPSTREAM = urlsplit(os.environ["UPSTREAM"])


class Pipe(asyncio.Protocol):
    def __init__(self, other):
        self.other = other
        self.data_received = other.write

    def connection_lost(self, error):
        self.other.close()


async def relay(reader, writer):
    head = await reader.read(1 << 16)
    if head:
        upstream, _ = await asyncio.get_running_loop().create_connection(
            lambda: Pipe(writer.transport), UPSTREAM.hostname, UPSTREAM.port
        )
        upstream.write(head.replace(b"/api/chat", b"/v1/chat/completions", 1))
        while more := await reader.read(1 << 16):
            upstream.write(more)
        upstream.close()
    writer.close()


async def serve(port):
    await (await asyncio.start_server(relay, "127.0.0.1", port, backlog=4096)).serve_forever()


uvloop.run(serve(int(sys.argv[1])))
