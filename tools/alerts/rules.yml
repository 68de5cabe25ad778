# Alerts for Prometheus. They take the relays to be scraped as the job `tickwire`.
groups:
  - name: tickwire
    rules:
      - alert: TickwireDown
        expr: up{job="tickwire"} == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The relay does not answer Prometheus.
      - alert: TickwireTicksLate
        expr: >-
          histogram_quantile(0.99, sum by (instance, le) (rate(tickwire_tick_lateness_seconds_bucket[5m]))) > 0.02
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: One tick in a hundred leaves over 20 ms late. The relay is full.
      - alert: TickwireNotRecording
        expr: tickwire_unrecorded_rooms > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A store is not getting the lines of some rooms.
      - alert: TickwireNatsLost
        expr: tickwire_nats_up == 0 and max_over_time(tickwire_nats_up[1d]) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The relay has lost NATS, and can open no room.
      - alert: TickwireStoreDamaged
        expr: increase(tickwire_damaged_files_total[1h]) > 0
        labels: { severity: warning }
        annotations:
          summary: A log or a save was found damaged.
      - alert: TickwireShedding
        expr: increase(tickwire_shed_rooms_total[15m]) > 0
        labels: { severity: critical }
        annotations:
          summary: Rooms with clients have had to leave memory. Raise --max-memory.
      - alert: TickwireFull
        expr: increase(tickwire_turned_away_total{cause=~"connections|rooms|busy"}[5m]) > 10
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Clients are being turned away at a limit.
      - alert: TickwireGameCrashed
        expr: increase(tickwire_crashes_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: A game has crashed for a whole room. The relay has logged the room and the tick.
      - alert: TickwireDesyncs
        expr: increase(tickwire_failed_checks_total[15m]) > 10
        labels: { severity: warning }
        annotations:
          summary: Clients keep leaving the state of their rooms. Run diff on their reports.
      - alert: TickwireResultsWaiting
        expr: tickwire_unposted_results > 0 and increase(tickwire_webhook_failures_total[2m]) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The webhook is not taking results. The relay keeps them, and tries again.
      - alert: TickwireResultsDisputed
        expr: >-
          sum by (instance) (increase(tickwire_results_total{vouched="disputed"}[1h])) > 5 + 0.2 * sum by (instance) (increase(tickwire_results_total[1h]))
        labels: { severity: warning }
        annotations:
          summary: Many results are disputed. Players leave early or lie, which a referee settles.
