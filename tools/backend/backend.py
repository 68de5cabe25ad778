"""A ranked ladder for Duel: it pairs those who queue, signs their tickets and rates their results.

It believes whoever names an account. Put your own sign-in in front of `queue`.
"""

import argparse
import asyncio
import os
import secrets
import time
from pathlib import Path
from typing import Annotated, Literal

import fastapi
import jwt
import uvicorn
from fastapi import FastAPI, HTTPException, Request
from pydantic import BaseModel
from standardwebhooks import Webhook, WebhookVerificationError

from ladder import Ladder

TICKET_SECONDS = 120
MAX_RESULT_BYTES = 256 << 10

# An account is also the player's name here, which has up to 16 characters.
Account = Annotated[str, fastapi.Path(pattern=r"^[A-Za-z0-9_-]{1,16}$")]


class Outcome(BaseModel):
    winner: int | None


class Result(BaseModel):
    room: str
    outcome: Outcome
    vouched: Literal["referee", "unanimous", "majority", "disputed"]

    def score(self) -> float | None:
        """That of seat 0. One player's word changes no rating."""
        if self.vouched == "disputed":
            return None
        return 0.5 if self.outcome.winner is None else float(self.outcome.winner == 0)


class Event(BaseModel):
    type: Literal["match.result"]
    data: Result


class Seat(BaseModel):
    ticket: str
    link: str


class Standing(BaseModel):
    account: str
    rating: int
    matches: int


def create_app(ladder: Ladder, key: bytes, webhook: Webhook, relay: str, seconds: int) -> FastAPI:
    app = FastAPI(title="Duel ladder")
    waiting: dict[str, asyncio.Future[Seat]] = {}

    def seat(account: str, room: str, seed: int, number: int) -> Seat:
        claims = {
            "sub": account,
            "name": account,
            "game": "duel",
            "room": room,
            "seat": number,
            "seed": seed,
            "settings": {"seconds": seconds},
            "exp": int(time.time()) + TICKET_SECONDS,
        }
        ticket = jwt.encode(claims, key, algorithm="HS256")
        return Seat(ticket=ticket, link=f"{relay}#ticket={ticket}")

    @app.post("/queue/{account}")
    async def queue(account: Account, request: Request) -> Seat:
        """Answers once there is a rival."""
        if account in waiting:
            raise HTTPException(409, f"{account} is in the queue already")
        if waiting:
            rival, theirs = waiting.popitem()
            room, seed = f"ranked-{secrets.token_hex(8)}", secrets.randbits(32)
            ladder.open_match(room, (rival, account))
            theirs.set_result(seat(rival, room, seed, 0))
            return seat(account, room, seed, 1)
        own = waiting[account] = asyncio.Future[Seat]()
        while not own.done():
            await asyncio.wait([own], timeout=0.25)
            if await request.is_disconnected() and not own.done():
                del waiting[account]
                raise HTTPException(408, "left the queue")
        return own.result()

    @app.post("/results", status_code=204)
    async def take_result(request: Request) -> None:
        """The relay posts a result until it gets a 2xx, so the same one can come again."""
        if int(request.headers.get("content-length", MAX_RESULT_BYTES)) >= MAX_RESULT_BYTES:
            raise HTTPException(413, "no result is as long as that")
        body = await request.body()
        try:
            event = webhook.verify(body, dict(request.headers))
        except (WebhookVerificationError, ValueError) as error:
            raise HTTPException(401, "the signature is wrong") from error
        if event["data"]["game"] == "duel":
            result = Event.model_validate(event).data
            ladder.close_match(result.room, body.decode(), result.score())

    @app.get("/ratings")
    async def ratings() -> list[Standing]:
        return [
            Standing(account=account, rating=round(rating), matches=matches)
            for account, rating, matches in ladder.standings()
        ]

    return app


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ticket-key", type=Path, required=True, help="the relay's shared secret")
    parser.add_argument("--relay", default="http://localhost:12346/", help="the relay's page")
    parser.add_argument("--database", type=Path, default=Path("ladder.db"))
    parser.add_argument("--seconds", type=int, default=120, help="how long a fight can last")
    parser.add_argument("--host", default="127.0.0.1")
    parser.add_argument("--port", type=int, default=8000)
    options = parser.parse_args()
    try:
        key = options.ticket_key.read_bytes().removesuffix(b"\n").removesuffix(b"\r")
        webhook = Webhook(os.environ["TICKWIRE_WEBHOOK_SECRET"])
    except OSError as error:
        parser.error(str(error))
    except (KeyError, ValueError):
        parser.error("set TICKWIRE_WEBHOOK_SECRET to the relay's, which is whsec_ and then base64")
    app = create_app(Ladder(options.database), key, webhook, options.relay, options.seconds)
    uvicorn.run(app, host=options.host, port=options.port, timeout_graceful_shutdown=1)


if __name__ == "__main__":
    main()
