"""The web application: the REST routes, their docs and the page."""

import pkgutil
from importlib import import_module
from pathlib import Path

from fastapi import Depends, FastAPI, Response
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from tempomix import __version__
from tempomix.server.api import routes
from tempomix.server.api.access import API
from tempomix.server.api.dependencies import refuse_unknown_parameters
from tempomix.server.api.errors import Problem, handle_errors
from tempomix.server.api.guard import Guard
from tempomix.server.api.serializer import RequestSerializer
from tempomix.server.jobs.client import Jobs

PAGE = Path(__file__).with_name("static")


def describe_api() -> FastAPI:
    """The routes alone, which is all that the schema needs."""
    app = FastAPI(
        title="Tempomix",
        version=__version__,
        summary="Model-based clustering of gene-expression time courses",
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        responses={"4XX": {"model": Problem}, "5XX": {"model": Problem}},
        # The guard checks the token. HTTPBearer only gives the docs page a field for it.
        dependencies=[Depends(HTTPBearer(auto_error=False)), Depends(refuse_unknown_parameters)],
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    for module in pkgutil.iter_modules(routes.__path__, f"{routes.__name__}."):
        app.include_router(import_module(module.name).router, prefix=API)
    return app


def create_app(jobs: Jobs) -> FastAPI:
    config = jobs.store.config
    app = describe_api()
    app.state.jobs = jobs
    app.servers = [{"url": config.path_prefix}] if config.path_prefix else []
    if config.is_protected:  # on loopback, compressing takes longer than sending
        app.add_middleware(GZipMiddleware, compresslevel=1)
    app.add_middleware(RequestSerializer)
    app.add_middleware(Guard, config=config)
    handle_errors(app)
    app.add_route("/docs", _docs_page, include_in_schema=False)
    app.mount("/docs", StaticFiles(packages=[("fastapi_offline", "static")]))
    if PAGE.is_dir():  # installing builds it, but the API needs no page
        app.frontend("/", directory=PAGE, fallback=None)
    return app


def _docs_page(_: object) -> Response:
    return get_swagger_ui_html(
        title="Tempomix REST interface",
        openapi_url="openapi.json",
        swagger_js_url="docs/swagger-ui-bundle.js",
        swagger_css_url="docs/swagger-ui.css",
        swagger_favicon_url="docs/favicon.png",
        swagger_ui_parameters={"validatorUrl": None},
    )
