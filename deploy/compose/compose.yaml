# Two instances behind nginx, on one Redis:
#   export HANDSTAMP_ADMIN_KEY=$(openssl rand -hex 32)
#   docker compose -f deploy/compose/compose.yaml up --build
name: handstamp

x-instance: &instance
  build: ../..
  restart: unless-stopped
  depends_on: [redis]
  environment:
    HANDSTAMP_STORE: redis://redis
    HANDSTAMP_APP: shop
    HANDSTAMP_ADMIN_KEY: ${HANDSTAMP_ADMIN_KEY:?set it to a long random text}

services:
  one: *instance
  two: *instance

  nginx:
    image: nginx:stable
    restart: unless-stopped
    depends_on: [one, two]
    ports: ["127.0.0.1:7600:7600"]
    volumes: ["./nginx.conf:/etc/nginx/conf.d/default.conf:ro"]

  redis:
    image: redis:8
    restart: unless-stopped
    command: >-
      redis-server --appendonly yes --maxmemory 512mb --maxmemory-policy volatile-ttl
      --hash-max-listpack-value 1024
    volumes: ["redis:/data"]

volumes:
  redis:
