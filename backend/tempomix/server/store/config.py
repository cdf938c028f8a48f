"""How a server and its workers are set up. Each field is a TEMPOMIX_ environment variable."""

from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
import psutil
from pydantic import (
    BeforeValidator,
    ByteSize,
    Field,
    HttpUrl,
    IPvAnyNetwork,
    ValidationError,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from tempomix.errors import InputError


def _split(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


class ServerConfig(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="TEMPOMIX_", env_ignore_empty=True)

    data_dir: Path = platformdirs.user_data_path("tempomix", appauthor=False)
    database_url: str | None = None
    broker_url: str | None = Field(None, pattern="^rediss?://")

    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    public_url: HttpUrl | None = None
    require_token: bool = False
    user_header: str | None = None
    trusted_proxies: Annotated[list[IPvAnyNetwork], NoDecode, BeforeValidator(_split)] = []

    max_queued_jobs: int = Field(1000, ge=1)
    max_job_seconds: float = Field(4 * 3600, gt=0)
    max_job_memory: ByteSize = ByteSize(0.8 * psutil.virtual_memory().total)
    min_free_disk: ByteSize = ByteSize(64 * 2**20)
    cache_size: ByteSize = Field(ByteSize(256 * 2**20), ge=2)
    trash_days: float = Field(30, ge=0)
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"

    @model_validator(mode="after")
    def _check_sign_on(self) -> Self:
        if self.user_header and not self.trusted_proxies:
            raise ValueError("TEMPOMIX_USER_HEADER needs TEMPOMIX_TRUSTED_PROXIES")
        return self

    @classmethod
    def load(cls, **options: Any) -> Self:
        """Read the environment. Options that are not None take its place."""
        try:
            return cls(**{name: value for name, value in options.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            names = [f"TEMPOMIX_{name}".upper() for name in problem["loc"][:1]]
            raise InputError(": ".join([*names, problem["msg"]])) from None

    @property
    def is_protected(self) -> bool:
        """Whether callers must sign in, as they must wherever another machine may be calling."""
        is_shared = bool(self.public_url or self.user_header) or not is_loopback(self.host)
        return is_shared or self.require_token

    @property
    def sqlite_file(self) -> Path:
        return self.data_dir / "tempomix.sqlite"

    @property
    def path_prefix(self) -> str:
        return (self.public_url.path or "").rstrip("/") if self.public_url else ""


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
