wait: 1
status:
  name: failed
  jobId: failed
  backend: local
  nativeId: failed
  state: FAILED
  reason: worker-0 exited with code 7
  createTime: '2026-12-25T12:58:13Z'
  startTime: '2026-12-25T12:58:13Z'
  endTime: '2026-12-25T12:58:13Z'
  labels: {}
  replicas:
  - {role: chief, index: 0, state: CANCELLED, exitCode: null}
  - {role: worker, index: 0, state: FAILED, exitCode: 7}
  link: /FOLDER/home/.local/state/train/jobs/failed
logs: |
  [worker-0] last words
