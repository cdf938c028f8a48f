"""Prints the OpenAPI schema, from which the page's client is generated."""

import json

from tempomix.server.api.app import describe_api

if __name__ == "__main__":
    print(json.dumps(describe_api().openapi(), indent=2))
