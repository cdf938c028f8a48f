#!/bin/sh
# Writes the API's TypeScript types from its OpenAPI schema. Run it after changing a route.
set -eu
cd "$(dirname "$0")"
schema=$(mktemp)
trap 'rm -f "$schema"' EXIT
../.venv/bin/python -m tempomix.server.api.schema >"$schema"
# The generator needs TypeScript 5, so it stays out of this package.
npx --yes --prefer-offline -p openapi-typescript@7.13.0 -p typescript@5.9 \
    openapi-typescript "$schema" --default-non-nullable=false -o src/api/schema.generated.ts
