"""Who may call the server: checks on a request's host, origin and credentials."""

import secrets
from ipaddress import ip_address

from starlette.exceptions import HTTPException
from starlette.requests import Request

from tempomix.server.api.token import current_token
from tempomix.server.store.config import ServerConfig, is_loopback

API = "/api/v1"
OPEN_ROUTES = (f"{API}/health", f"{API}/session")


def admit(request: Request, config: ServerConfig) -> None:
    """Raise unless the request may go on. The page's own files hold no data, and are open."""
    if not config.is_protected:
        _check_is_local(request)
    path = request.scope["path"]
    if path.startswith(API):
        _check_origin(request, config)
        if path not in OPEN_ROUTES and not is_signed_in(request, config):
            raise unauthorized("This server needs its token, which `tempomix token` prints there.")


def is_signed_in(request: Request, config: ServerConfig) -> bool:
    if not config.is_protected or vouched_user(request, config):
        return True
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    cookie = request.cookies.get(cookie_name(config), "")
    return is_token(bearer if scheme.lower() == "bearer" else cookie, config)


def is_token(given: str, config: ServerConfig) -> bool:
    expected = current_token(config.data_dir)
    return secrets.compare_digest(given.strip().encode(errors="replace"), expected.encode())


def unauthorized(message: str) -> HTTPException:
    return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


def cookie_name(config: ServerConfig) -> str:
    # Browsers share cookies between the ports of a host, where another Tempomix may be.
    return f"tempomix-{config.port}"


def vouched_user(request: Request, config: ServerConfig) -> str:
    """The name in the sign-on proxy's header, if the connection does come from that proxy."""
    if not config.user_header or request.client is None:
        return ""
    peer = ip_address(request.client.host)
    if not any(peer in network for network in config.trusted_proxies):
        return ""
    name = request.headers.get(config.user_header, "")
    return name.encode("latin-1").decode(errors="replace").strip()


def _check_is_local(request: Request) -> None:
    # Another site can point its own name at 127.0.0.1, and a proxy can open it to a network.
    host = request.headers.get("host", "").lower()
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    is_proxied = "x-forwarded-for" in request.headers or "forwarded" in request.headers
    if is_proxied or not is_loopback(name):
        raise HTTPException(
            403,
            "This server answers only its own machine, as localhost. To serve others, set "
            "TEMPOMIX_PUBLIC_URL or start it with --host.",
        )


def _check_origin(request: Request, config: ServerConfig) -> None:
    origin = request.headers.get("origin")
    own = {f"{scheme}://{request.headers.get('host')}" for scheme in ("http", "https")}
    if config.public_url:
        own.add(str(config.public_url).rstrip("/").removesuffix(config.path_prefix))
    # Another page's images and scripts send no Origin. A link that the user follows is fine.
    is_embedded = request.headers.get("sec-fetch-site") in ("cross-site", "same-site") and (
        request.headers.get("sec-fetch-dest") != "document"
    )
    if is_embedded or (origin is not None and origin not in own):
        raise HTTPException(
            403,
            "Another web page may not call this server. If this is its own page behind a proxy, "
            "set TEMPOMIX_PUBLIC_URL.",
        )
