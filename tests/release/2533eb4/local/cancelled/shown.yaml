wait: 5
status:
  name: cancelled
  jobId: cancelled
  backend: local
  nativeId: cancelled
  state: CANCELLED
  reason: ''
  createTime: '2026-12-25T12:58:13Z'
  startTime: '2026-12-25T12:58:13Z'
  endTime: '2026-12-25T12:58:13Z'
  labels: {}
  replicas:
  - {role: chief, index: 0, state: CANCELLED, exitCode: null}
  link: /FOLDER/home/.local/state/train/jobs/cancelled
logs: |
  started
