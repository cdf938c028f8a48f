# A lab server. Any TEMPOMIX_ setting of docs/server.md can be added to the environment below.

x-tempomix: &tempomix
  build: .
  init: true
  restart: unless-stopped
  environment:
    TEMPOMIX_BROKER_URL: redis://redis:6379/0
    TEMPOMIX_DATABASE_URL: postgresql://tempomix@postgres:5432/tempomix
    TEMPOMIX_PUBLIC_URL: ${TEMPOMIX_PUBLIC_URL:-http://localhost:8000}
    PGPASSFILE: /secrets/pgpass
  volumes:
    - data:/data
    - secrets:/secrets:ro
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
  logging:
    driver: local

services:
  api:
    <<: *tempomix
    command: [tempomix, serve]
    ports:
      - ${TEMPOMIX_PUBLISH:-8000}:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:8000/api/v1/health")
      start_period: 60s

  worker:
    <<: *tempomix
    command: [tempomix, worker]
    cpu_shares: 128 # when cores are short, pages come before fits
    deploy:
      replicas: ${TEMPOMIX_WORKERS:-2}
    healthcheck:
      test: [CMD, tempomix, worker, --check]
      interval: 60s
      start_period: 60s

  # Makes up the database's password at the first start, so that there is no default one.
  password:
    build: .
    command:
      - sh
      - -ec
      - |
        test -s /secrets/password ||
          python -c "import secrets; print(secrets.token_hex(24))" >/secrets/password
        umask 077
        sed "s/^/*:*:*:tempomix:/" /secrets/password >/secrets/pgpass
    volumes:
      - secrets:/secrets

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: tempomix
      POSTGRES_PASSWORD_FILE: /secrets/password
    volumes:
      - database:/var/lib/postgresql/data
      - secrets:/secrets:ro
    depends_on:
      password: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=tempomix]
      interval: 5s
      start_period: 60s

  # It keeps nothing on disk: the queue itself is in the database.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --port, "6379", --save, ""]
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 5s

volumes:
  data:
  database:
  secrets:
