wait: 0
status:
  name: succeeded
  jobId: succeeded
  backend: local
  nativeId: succeeded
  state: SUCCEEDED
  reason: ''
  createTime: '2026-12-25T12:58:13Z'
  startTime: '2026-12-25T12:58:13Z'
  endTime: '2026-12-25T12:58:13Z'
  labels: {team: vision}
  replicas:
  - {role: chief, index: 0, state: SUCCEEDED, exitCode: 0}
  - {role: worker, index: 0, state: SUCCEEDED, exitCode: 0}
  link: /FOLDER/home/.local/state/train/jobs/succeeded
logs: "[worker-0] \xE9 worker\n[worker-0] a\tb\n[chief-0] \xE9 chief\n[chief-0] a\tb\n"
