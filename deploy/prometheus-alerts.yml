# Alert rules for handstamp's metrics, from the server or from a program that uses the library.
# Add this file to rule_files in prometheus.yml. docs/metrics.md says what each metric means.
groups:
  - name: handstamp
    rules:
      - alert: HandstampChecksFailing
        expr: |
          sum by (job) (rate(handstamp_checks_total{result="unavailable"}[5m]))
            / sum by (job) (rate(handstamp_checks_total[5m])) > 0.01
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Over 1% of session checks fail, so users get 503.
          action: Run handstamp doctor.

      - alert: HandstampRedisDown
        expr: handstamp_redis_up == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: This instance cannot reach a Redis primary, or some slots are not served.
          action: Run handstamp doctor on the instance's machine.

      - alert: HandstampStoreErrors
        expr: |
          sum by (job) (rate(handstamp_store_errors_total[5m]))
            / sum by (job) (rate(handstamp_store_seconds_count[5m])) > 0.001
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The store keeps failing some calls. Logins fail while checks work if it is full.
          action: Run handstamp doctor.

      - alert: HandstampStoreSlow
        expr: |
          histogram_quantile(0.99, sum by (job, le) (rate(handstamp_store_seconds_bucket[5m]))) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One store call in a hundred takes over 100 ms.
          action: Look at Redis's SLOWLOG and CPU, and at the network.

      - alert: HandstampRevocationUnconfirmed
        expr: sum by (job) (increase(handstamp_unconfirmed_total[10m])) > 0
        labels: { severity: warning }
        annotations:
          summary: No replica confirmed a logout, kick or ban, so a failover could undo it.
          action: Check the replicas, and repeat recent kicks and bans.

      - alert: HandstampRedisEvicting
        expr: max by (job, app) (increase(handstamp_redis_evictions[10m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Redis is evicting keys, which logs users out.
          action: Raise maxmemory, or shorten the timeouts.

      - alert: HandstampRedisNearlyFull
        expr: max by (job, app) (handstamp_redis_memory_ratio) > 0.9
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A Redis primary uses over 90% of its maxmemory.
          action: Raise maxmemory, or shorten the timeouts.

      - alert: HandstampSessionsLost
        expr: |
          sum by (job) (rate(handstamp_checks_total{result="unknown"}[5m]))
            / sum by (job) (rate(handstamp_checks_total[5m])) > 0.25
          and sum by (job) (rate(handstamp_checks_total{result="unknown"}[5m])) > 1
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: The store has no record of a quarter of the tokens that are presented.
          action: Run handstamp doctor, to find a restart, evictions or a wrong app name.

      - alert: HandstampRecallsTimingOut
        expr: sum by (job) (rate(handstamp_recall_timeouts_total[5m])) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Writes keep waiting up to a second for another instance's cache.
          action: Look for an instance that is frozen or overloaded, or whose pub/sub stalls.

      - alert: HandstampTokenStolen
        expr: sum by (job) (increase(handstamp_endings_total{reason="stolen"}[10m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Two clients used one session's token, and the session was ended.
          action: Find the user with handstamp events.
