# .gitlab-ci.yml
stages: [pack, test, report]

pack:
  stage: pack
  script: kpack bundle --tests tests/ --build
  artifacts:
    paths: [gpu-tests]

test:
  stage: test
  tags: [gpu]
  parallel: 4
  script: ./gpu-tests --shard auto --json 'shard-{shard}.json' --output-dir 'shard-{shard}'
  artifacts:
    when: always
    paths: [shard-*]

report:
  stage: report
  when: always
  script: kpack merge shard-*.json --junit report.xml --html report.html
  artifacts:
    when: always
    paths: [report.html, shard-*]
    reports:
      junit: report.xml
