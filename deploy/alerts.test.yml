# promtool test rules deploy/alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a healthy task, and one that grows, nears its limit and dies
    interval: 1m
    input_series:
      - series: hmtop_task_info{instance="a", task="1", node="n1", name="m_000001_0", job_id="job_1_0001", job_name="join"}
        values: 1x8 stale
      - series: hmtop_task_status{instance="a", task="1", state="running"}
        values: 1x5 stale
      - series: hmtop_task_status{instance="a", task="1", state="ended"}
        values: _x6 1x2 stale
      - series: hmtop_task_alert_timestamp_seconds{instance="a", task="1", code="over-resident", message="271M live."}
        values: _x2 120x6 stale
      - series: hmtop_task_alert_timestamp_seconds{instance="a", task="1", code="growing", message="2M/s."}
        values: _x2 120x6 stale
      - series: hmtop_task_alert_timestamp_seconds{instance="a", task="1", code="heap-exhaustion", message="Full in 90 s."}
        values: _x4 240x4 stale
      - series: hmtop_task_alert_timestamp_seconds{instance="a", task="1", code="out-of-memory", message="Java heap space."}
        values: _x6 360x2 stale
      - series: hmtop_task_info{instance="a", task="2", node="n1", name="m_000002_0", job_id="job_1_0001", job_name="join"}
        values: 1x12
      - series: hmtop_task_status{instance="a", task="2", state="running"}
        values: 1x12
    alert_rule_test:
      - {eval_time: 1m, alertname: HadoopJobHoldsUnmodelledMemory}
      - eval_time: 3m
        alertname: HadoopJobHoldsUnmodelledMemory
        exp_alerts:
          - exp_labels: {severity: info, job_id: job_1_0001, job_name: join}
            exp_annotations:
              summary: job_1_0001 holds more than the model explains in 1 of its tasks
              description: If the job holds this on purpose, record it and run `hmtop fit` to make a profile.
      - {eval_time: 3m, alertname: HadoopTaskNearFailure}
      - eval_time: 5m
        alertname: HadoopTaskNearFailure
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, task: "1", node: n1, name: m_000001_0, job_id: job_1_0001,
                         job_name: join, code: heap-exhaustion, message: Full in 90 s.}
            exp_annotations: {summary: "m_000001_0 of job_1_0001 on n1: heap-exhaustion", description: Full in 90 s.}
      - {eval_time: 5m, alertname: HadoopTaskDiedOfMemory}
      - {eval_time: 7m, alertname: HadoopTaskNearFailure}
      - eval_time: 7m
        alertname: HadoopTaskDiedOfMemory
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, task: "1", node: n1, name: m_000001_0, job_id: job_1_0001,
                         job_name: join, code: out-of-memory, message: Java heap space.}
            exp_annotations: {summary: "m_000001_0 of job_1_0001 on n1: out-of-memory", description: Java heap space.}
      - {eval_time: 11m, alertname: HadoopTaskDiedOfMemory}

  - name: one exporter works, one stops answering, and one answers but has stopped sampling
    interval: 1m
    input_series:
      - series: hmtop_node_last_sample_timestamp_seconds{instance="a", node="n1"}
        values: 0+60x15
      - series: hmtop_node_last_sample_timestamp_seconds{instance="b", node="n2"}
        values: 0+60x5 stale
      - series: hmtop_node_last_sample_timestamp_seconds{instance="c", node="n3"}
        values: 0+60x5 300x9
    alert_rule_test:
      - {eval_time: 7m, alertname: HmtopExporterSilent}
      - eval_time: 13m
        alertname: HmtopExporterSilent
        exp_alerts:
          - exp_labels: {severity: warning, instance: b, node: n2}
            exp_annotations:
              summary: hmtop on n2 has stopped sampling or cannot be scraped
              description: The node's tasks are not being watched.
          - exp_labels: {severity: warning, instance: c, node: n3}
            exp_annotations:
              summary: hmtop on n3 has stopped sampling or cannot be scraped
              description: The node's tasks are not being watched.
