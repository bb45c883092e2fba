# One replica on SQLite. `docker compose logs` shows the set-up link. See docs/operations.md.
services:
  alibi:
    build: .
    restart: unless-stopped
    stop_grace_period: 30s
    ports:
      - "127.0.0.1:3000:3000"
    volumes:
      - data:/data
    environment:
      # Each is passed on if it is set in your shell or in .env. A file must lie in the volume.
      - ALIBI_APP_ID
      - ALIBI_BACKFILL_DAYS
      - ALIBI_BUILDBOT_INTERVAL_MS
      - ALIBI_BUILDBOT_URL
      - ALIBI_CREDENTIALS_FILE
      - ALIBI_DATABASE_URL
      - ALIBI_GITHUB_API_URL
      - ALIBI_GITHUB_TIMEOUT_MS
      - ALIBI_GITHUB_WEB_URL
      - ALIBI_LEASE_SECONDS
      - ALIBI_LOG
      - ALIBI_MODE
      - ALIBI_OPERATOR_TOKEN
      - ALIBI_POLL_SECONDS
      - ALIBI_PRIVATE_KEY
      - ALIBI_PRIVATE_KEY_FILE
      - ALIBI_PUBLIC_URL
      - ALIBI_RETENTION_DAYS
      - ALIBI_WATCH_MAIN
      - ALIBI_WEBHOOK_SECRET
      - ALIBI_WRITE_INTERVAL_MS
      - HTTP_PROXY
      - HTTPS_PROXY
      - NO_PROXY

volumes:
  data:
