# For `promtool test rules`. Relay `a` has every trouble, and `b` is sound and in no cluster.
rule_files: [rules.yml]
tests:
  - interval: 1m
    input_series:
      - { series: 'up{job="tickwire",instance="a"}', values: '0x10' }
      - { series: 'up{job="tickwire",instance="b"}', values: '1x10' }
      - { series: 'tickwire_tick_lateness_seconds_bucket{instance="a",le="0.01"}', values: '0+10x10' }
      - { series: 'tickwire_tick_lateness_seconds_bucket{instance="a",le="0.05"}', values: '0+100x10' }
      - { series: 'tickwire_tick_lateness_seconds_bucket{instance="a",le="+Inf"}', values: '0+100x10' }
      - { series: 'tickwire_tick_lateness_seconds_bucket{instance="b",le="0.01"}', values: '0+100x10' }
      - { series: 'tickwire_tick_lateness_seconds_bucket{instance="b",le="+Inf"}', values: '0+100x10' }
      - { series: 'tickwire_unrecorded_rooms{instance="a"}', values: '1x10' }
      - { series: 'tickwire_nats_up{instance="a"}', values: '1 0x9' }
      - { series: 'tickwire_nats_up{instance="b"}', values: '0x10' }
      - { series: 'tickwire_damaged_files_total{instance="a"}', values: '0+1x10' }
      - { series: 'tickwire_shed_rooms_total{instance="a"}', values: '0+1x10' }
      - { series: 'tickwire_turned_away_total{instance="a",cause="rooms"}', values: '0+9x10' }
      - { series: 'tickwire_turned_away_total{instance="b",cause="password"}', values: '0+9x10' }
      - { series: 'tickwire_crashes_total{instance="a"}', values: '0+1x10' }
      - { series: 'tickwire_failed_checks_total{instance="a"}', values: '0+2x10' }
      - { series: 'tickwire_unposted_results{instance="a"}', values: '1x10' }
      - { series: 'tickwire_webhook_failures_total{instance="a"}', values: '0+2x10' }
      - { series: 'tickwire_unposted_results{instance="b"}', values: '1x10' }
      - { series: 'tickwire_webhook_failures_total{instance="b"}', values: '3x10' }
      - { series: 'tickwire_results_total{instance="a",vouched="disputed"}', values: '0+2x10' }
      - { series: 'tickwire_results_total{instance="b",vouched="disputed"}', values: '0+2x10' }
      - { series: 'tickwire_results_total{instance="b",vouched="unanimous"}', values: '0+20x10' }
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - { labels: '{instance="a"}', value: 11 }
