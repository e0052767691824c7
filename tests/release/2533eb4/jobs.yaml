package:
  flags: [--backend=kubernetes]
  digest: v1-eb143d4a9fcebeae0dc49904090a1567
  parts: name:7de1,framework:81f5,image:a054,module:930d,jobDir:f1e2,passJobDir:fcbc,nprocPerNode:d473,code:b5bb,stagingBucket:c0fa,env:c73d,secrets:feb6,labels:9477,roles:dd13,mounts:075a,map:d288,storageSecret:c0c1,scratch:3438,spot:b5be,maxRestarts:d473,maxRunTime:c8c8,gracePeriod:a532,ttl:e02f,success:5cf7,queue:90ed,overlay:93cf
source:
  flags: [--backend=kubernetes]
  digest: v1-94565c1dbc714c4570e64cdc189ae290
  parts: name:0731,image:a054,script:7c02,code:2f6f,roles:8314
texts:
  flags: [--backend=kubernetes]
  digest: v1-3c7a191592987a92606294b0941d85bc
  parts: name:80b4,image:a054,shell:18d1,args:b0e3,roles:8314
roles:
  flags: [--backend=kubernetes]
  digest: v1-53e47d0579aaa8dd8b4c54fa8c2b0bbc
  parts: name:47d4,image:a054,command:0cee,args:07b1,roles:9c17,code:a614
tpu:
  flags: [--backend=gke-tpu, --cloud=gke]
  digest: v1-366c87698f77c82720beebc7807a1389
  parts: name:110d,image:a054,shell:18d1,roles:af4e,tpu:8d02
google:
  flags: [--backend=vertex]
  digest: v1-0935e7844ccc7801aeada26f4774d735
  parts: null
ai-platform:
  flags: [--backend=kubernetes]
  digest: v1-aea62a39cb2a581766fcae33dc219994
  parts: name:c3f3,framework:c47f,image:50e3,runtimeVersion:1a84,pythonVersion:1c7c,module:930d,code:7269,labels:9477,roles:89b0,maxRunTime:4b46
custom-job:
  flags: [--backend=vertex]
  digest: v1-9ff5c6f0e1a7897c0f56a02c51a7026e
  parts: null
