# An indexed job on the image of the Dockerfile here. Afterwards: kpack merge /results/shard-*.json
apiVersion: batch/v1
kind: Job
metadata:
  name: gpu-tests
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimitPerIndex: 0  # One failing shard does not stop the others.
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: tests
          image: example.org/gpu-tests:nightly
          args: [--shard, auto/8, --json, "/results/shard-{shard}.json"]
          resources:
            limits: {nvidia.com/gpu: "1"}
          volumeMounts:
            - {name: results, mountPath: /results}
      volumes:
        - name: results
          persistentVolumeClaim: {claimName: test-results}
