"""Signing a browser in. Scripts send the token with each request instead."""

from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from tempomix.server.api.access import cookie_name, is_signed_in, is_token, unauthorized
from tempomix.server.api.dependencies import StoreDep, UserDep
from tempomix.server.store.config import ServerConfig

router = APIRouter(tags=["server"])

COOKIE_SECONDS = 90 * 86_400


class Session(BaseModel):
    is_protected: bool
    is_signed_in: bool
    user: str = Field(description="The name that a sign-on proxy vouches for, if there is one.")


class Credentials(BaseModel):
    token: str = Field(max_length=200)


@router.get("/session")
def get_session(request: Request, store: StoreDep, user: UserDep) -> Session:
    signed_in = is_signed_in(request, store.config)
    return Session(is_protected=store.config.is_protected, is_signed_in=signed_in, user=user)


@router.post("/session", status_code=204)
def sign_in(given: Credentials, request: Request, response: Response, store: StoreDep) -> None:
    if not store.config.is_protected:
        return
    if not is_token(given.token, store.config):
        raise unauthorized("That is not this server's token. It may have been changed.")
    cookie = _cookie(request, store.config)
    response.set_cookie(value=given.token.strip(), max_age=COOKIE_SECONDS, **cookie)


@router.delete("/session", status_code=204)
def sign_out(request: Request, response: Response, store: StoreDep) -> None:
    response.delete_cookie(**_cookie(request, store.config))


def _cookie(request: Request, config: ServerConfig) -> dict[str, Any]:
    return {
        "key": cookie_name(config),
        "path": f"{config.path_prefix}/",
        "httponly": True,
        "samesite": "lax",
        "secure": request.headers.get("origin", "").startswith("https:"),
    }
