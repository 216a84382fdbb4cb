# promtool test rules deploy/prometheus-alerts.test.yml
rule_files: [prometheus-alerts.yml]
tests:
  - name: A healthy instance raises no alert
    interval: 1m
    input_series:
      - { series: 'handstamp_checks_total{result="valid"}', values: 0+60000x30 }
      - { series: 'handstamp_checks_total{result="unknown"}', values: 0+600x30 }
      - { series: 'handstamp_checks_total{result="unavailable"}', values: 0+1x30 }
      - { series: 'handstamp_endings_total{reason="stolen"}', values: 3x30 }
      - { series: 'handstamp_endings_total{reason="idle"}', values: 0+60x30 }
      - { series: 'handstamp_store_seconds_bucket{le="0.001"}', values: 0+6000x30 }
      - { series: 'handstamp_store_seconds_bucket{le="+Inf"}', values: 0+6000x30 }
      - { series: handstamp_store_seconds_count, values: 0+6000x30 }
      - { series: handstamp_store_errors_total, values: 0+1x30 }
      - { series: handstamp_unconfirmed_total, values: 2x30 }
      - { series: handstamp_recall_timeouts_total, values: 0+1x30 }
      - { series: handstamp_redis_up, values: 1x30 }
      - { series: handstamp_redis_evictions, values: 500x25 0x4 }
      - { series: handstamp_redis_memory_ratio, values: 0.5x30 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 30m, exp_samples: [] }

  - name: Each failure raises its alert
    interval: 1m
    input_series:
      - { series: 'handstamp_checks_total{result="valid"}', values: 0+600x30 }
      - { series: 'handstamp_checks_total{result="unknown"}', values: 0+600x30 }
      - { series: 'handstamp_checks_total{result="unavailable"}', values: 0+60x30 }
      - { series: 'handstamp_endings_total{reason="stolen"}', values: 0x25 1x4 }
      - { series: 'handstamp_store_seconds_bucket{le="0.1"}', values: 0+500x30 }
      - { series: 'handstamp_store_seconds_bucket{le="1"}', values: 0+600x30 }
      - { series: 'handstamp_store_seconds_bucket{le="+Inf"}', values: 0+600x30 }
      - { series: handstamp_store_seconds_count, values: 0+600x30 }
      - { series: handstamp_store_errors_total, values: 0+60x30 }
      - { series: handstamp_unconfirmed_total, values: 0x25 1x4 }
      - { series: handstamp_recall_timeouts_total, values: 0+60x30 }
      - { series: handstamp_redis_up, values: 0x30 }
      - { series: handstamp_redis_evictions, values: 0+10x30 }
      - { series: handstamp_redis_memory_ratio, values: 0.95x30 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - { labels: '{alertname="HandstampChecksFailing"}', value: 1 }
          - { labels: '{alertname="HandstampRedisDown"}', value: 1 }
          - { labels: '{alertname="HandstampStoreErrors"}', value: 1 }
          - { labels: '{alertname="HandstampStoreSlow"}', value: 1 }
          - { labels: '{alertname="HandstampRevocationUnconfirmed"}', value: 1 }
          - { labels: '{alertname="HandstampRedisEvicting"}', value: 1 }
          - { labels: '{alertname="HandstampRedisNearlyFull"}', value: 1 }
          - { labels: '{alertname="HandstampSessionsLost"}', value: 1 }
          - { labels: '{alertname="HandstampRecallsTimingOut"}', value: 1 }
          - { labels: '{alertname="HandstampTokenStolen"}', value: 1 }
