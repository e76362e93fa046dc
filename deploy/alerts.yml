# Prometheus alert rules for `hmtop export`. The node has already weighed the evidence, so most have no `for`.
groups:
  - name: hmtop
    rules:
      - alert: HadoopTaskDiedOfMemory
        expr: |
          hmtop_task_alert_timestamp_seconds{code=~"out-of-memory|killed"}
            * on (instance, job, task) group_left (node, name, job_id, job_name) hmtop_task_info
        labels:
          severity: critical
        annotations: &evidence
          summary: "{{ $labels.name }} of {{ $labels.job_id }} on {{ $labels.node }}: {{ $labels.code }}"
          description: "{{ $labels.message }}"

      - alert: HadoopTaskNearFailure
        expr: |
          hmtop_task_alert_timestamp_seconds{code=~"heap-exhaustion|gc-thrash|container-limit|wont-fit"}
            * on (instance, job, task) group_left (node, name, job_id, job_name) hmtop_task_info
            and on (instance, job, task) hmtop_task_status{state="running"}
        labels:
          severity: warning
        annotations: *evidence

      # One alert a job, since its tasks all run the same code.
      - alert: HadoopJobHoldsUnmodelledMemory
        expr: |
          count by (job_id, job_name) (
            hmtop_task_info
              and on (instance, job, task) hmtop_task_alert_timestamp_seconds{code=~"over-resident|growing"}
          )
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.job_id }} holds more than the model explains in {{ $value }} of its tasks"
          description: If the job holds this on purpose, record it and run `hmtop fit` to make a profile.

      - alert: HmtopExporterSilent
        expr: |
          max by (instance, node) (last_over_time(hmtop_node_last_sample_timestamp_seconds[1h]))
            unless on (instance) changes(hmtop_node_last_sample_timestamp_seconds[3m]) > 0
        for: 3m
        labels:
          severity: warning
        annotations:
          summary: "hmtop on {{ $labels.node }} has stopped sampling or cannot be scraped"
          description: The node's tasks are not being watched.
