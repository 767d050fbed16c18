"""The demo shop behind a WebSocket, as a telephone gateway would call it: python voice_bridge.py

Binary messages are 16-bit mono audio at 8 kHz, in both directions. Text messages say what was
heard and said, and when to drop the audio that has yet to be played.
"""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress

from websockets.asyncio.server import ServerConnection, serve
from websockets.exceptions import ConnectionClosed

from grounded_agent.demo import shop
from grounded_agent.voice import Piper, VoiceSession, Whisper

stt, tts = Whisper(), Piper()


async def frames(socket: ServerConnection) -> AsyncIterator[bytes]:
    """It raises when the caller hangs up. If it just ended, the answer would count as heard."""
    while True:
        yield await socket.recv(decode=False)


async def call(socket: ServerConnection) -> None:
    session = VoiceSession(shop, stt=stt, tts=tts, rate=8000, user_id=str(socket.id))
    with suppress(ConnectionClosed):
        async with aclosing(session.run(frames(socket))) as events:
            async for event in events:
                if event.type == "audio":
                    await socket.send(event.pcm)
                elif event.type in ("heard", "text", "interrupted", "done"):
                    message = {"type": event.type, "text": getattr(event, "text", "")}
                    await socket.send(json.dumps(message))


async def main() -> None:
    async with serve(call, "127.0.0.1", 8765) as server:
        await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
