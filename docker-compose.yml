# Web, worker, PostgreSQL and Redis. docs/deployment.md has the steps.
x-goldalign: &goldalign
  build:
    context: .
    args:
      EXTRAS: ${GOLDALIGN_EXTRAS:-parquet,s3,prolific,sso}
  restart: unless-stopped
  init: true
  environment:
    DATABASE_URL: postgresql://goldalign@database/goldalign
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in a file named .env}
    REDIS_URL: redis://redis:6379/0
    GOLDALIGN_URL: ${GOLDALIGN_URL:-}
    GOLDALIGN_HSTS: ${GOLDALIGN_HSTS:-}
    GOLDALIGN_OIDC_ISSUER: ${GOLDALIGN_OIDC_ISSUER:-}
    GOLDALIGN_OIDC_CLIENT_ID: ${GOLDALIGN_OIDC_CLIENT_ID:-}
    GOLDALIGN_OIDC_CLIENT_SECRET: ${GOLDALIGN_OIDC_CLIENT_SECRET:-}
    GOLDALIGN_OIDC_NAME: ${GOLDALIGN_OIDC_NAME:-}
    GOLDALIGN_PROLIFIC_KEYS: ${GOLDALIGN_PROLIFIC_KEYS:-}
    GOLDALIGN_MODEL_KEY: ${GOLDALIGN_MODEL_KEY:-}
    GOLDALIGN_WHISPER_MODEL: ${GOLDALIGN_WHISPER_MODEL:-}
    GOLDALIGN_STORAGE: ${GOLDALIGN_STORAGE:-}
    # With no value, each is passed on only if it is set.
    AWS_ENDPOINT_URL:
    AWS_DEFAULT_REGION:
    AWS_ACCESS_KEY_ID:
    AWS_SECRET_ACCESS_KEY:
  # The web server and the workers share the originals through this volume, unless they are in a bucket.
  volumes:
    - home:/data
  depends_on:
    database: {condition: service_healthy}
    redis: {condition: service_healthy}

x-check: &check
  interval: 10s
  timeout: 5s
  retries: 6
  start_period: 30s

services:
  web:
    <<: *goldalign
    ports:
      - "127.0.0.1:8000:8000"
    healthcheck:
      <<: *check
      test: ["CMD", "python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *goldalign
    command: ["goldalign", "worker"]
    healthcheck:
      <<: *check
      test: ["CMD", "goldalign", "worker", "--check"]

  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: goldalign
      POSTGRES_PASSWORD: *password
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      <<: *check
      test: ["CMD", "pg_isready", "--host", "127.0.0.1", "--username", "goldalign"]

  redis:
    image: redis:7
    restart: unless-stopped
    volumes:
      - redis:/data
    healthcheck:
      <<: *check
      test: ["CMD", "redis-cli", "ping"]

volumes:
  home:
  database:
  redis:
